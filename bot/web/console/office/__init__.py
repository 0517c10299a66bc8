"""The pages on which supervisors and admins do what the commands do. Each calls the same functions as its command."""

from bot.web.console.office import checks, examples, home, imports, invites, jobs, policies, reports, staff

ROUTERS = tuple(page.router for page in (home, staff, invites, imports, policies, reports, examples, checks, jobs))
