"""Calls into the site's own code."""

import inspect
from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from sternhalma._base import shown
from sternhalma.server._host import Access
from sternhalma.server._problems import RefusalError, log
from sternhalma.server._settings import Settings, as_name


async def call_hook(hook: Callable[..., object], argument: object) -> object:
    """A plain function may block, so it runs on a thread."""
    is_async = inspect.iscoroutinefunction(hook)
    answer = hook(argument) if is_async else await run_in_threadpool(hook, argument)
    return await answer if inspect.isawaitable(answer) else answer


async def authorize(settings: Settings, access: Access) -> str | None:
    """The name that the site gives the player, if any. Whatever is not a clear yes is refused."""
    if settings.authorize is None:
        return None
    try:
        verdict = await call_hook(settings.authorize, access)
        if not isinstance(verdict, bool | str | None):
            raise TypeError(f"authorize must return a bool, a name or None, not {shown(verdict)}")
    except HTTPException as error:
        refusal = RefusalError(error.status_code, "not_authorized", str(error.detail))
        refusal.headers = error.headers or refusal.headers
        raise refusal from None
    except Exception:
        log.exception("authorize failed")
        raise RefusalError(
            500, "internal_error", "the site failed; its log has the cause"
        ) from None
    if not verdict:
        raise RefusalError(403, "not_authorized", f"this site does not let you {access.action}")
    return None if verdict is True else as_name(verdict)
