"""How policy questions are searched and answered."""

from pydantic import PositiveFloat, PositiveInt, SecretStr

from config.settings.section import Section, Url


class PolicySettings(Section):
    embeddings: bool = True  # where the extra is installed or an endpoint is given
    embeddings_url: Url | None = None  # OpenAI-compatible, with its version: https://api.openai.com/v1
    embeddings_model: str = "text-embedding-3-small"
    embeddings_api_key: SecretStr = SecretStr("")
    embeddings_timeout_s: PositiveFloat = 10
    written_answers: bool = True  # where there is a model
    model_judge: bool = False  # after the checks in code, also ask the model whether the answer is supported
    max_iterations: PositiveInt = 3
    max_execution_time_s: PositiveFloat = 30
