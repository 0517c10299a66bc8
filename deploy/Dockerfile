FROM python:3.13-slim
ARG EXTRAS=postgres
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY bot bot
COPY graphs graphs
COPY ledger ledger
COPY config config
RUN pip install --no-cache-dir --constraint requirements.lock ".[$EXTRAS]" \
    && useradd --create-home hesabu \
    && install -d -o hesabu -m 700 /data

USER hesabu
WORKDIR /data
ENV HESABU_HOME=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["hesabu"]
CMD ["serve", "--host", "0.0.0.0"]
