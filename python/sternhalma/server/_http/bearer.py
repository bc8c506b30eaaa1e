"""Reading a seat's token from a request."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security.utils import get_authorization_scheme_param

from sternhalma.server._http.problems import RefusalError
from sternhalma.server._model.tokens import token_hash


def bearer_token(request: Request) -> str:
    scheme, token = get_authorization_scheme_param(request.headers.get("authorization"))
    if scheme.lower() != "bearer" or not token:
        raise RefusalError(401, "missing_token", "send the header Authorization: Bearer TOKEN")
    return token


async def token_digest(request: Request) -> str:
    return token_hash(bearer_token(request))


Digest = Annotated[str, Depends(token_digest)]
