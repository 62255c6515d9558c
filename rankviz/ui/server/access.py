"""Whose session a request belongs to, and what it may do there."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Generic, TypeVar

from starlette.requests import Request

from rankviz.ui.endpoints import MAX_UPLOAD_BYTES, Endpoint
from rankviz.ui.explore.responses import State
from rankviz.ui.session.session import Session

AnySession = TypeVar("AnySession", bound=Session)


class Access(ABC, Generic[AnySession]):
    """Unless a subclass says otherwise, everything is allowed and seen."""

    upload_limit = MAX_UPLOAD_BYTES

    @abstractmethod
    def session_of(self, request: Request) -> AnySession: ...

    def admit(self, session: AnySession, endpoint: Endpoint) -> None:
        """Raises if the call is refused."""

    def room_for(self, session: AnySession, size: int) -> AbstractContextManager[None]:
        """Held from before an upload's first byte until it is stored."""
        return nullcontext()

    def visible(self, session: AnySession, state: State) -> State:
        """The state as this user may see it."""
        return state

    @abstractmethod
    def close(self) -> None: ...


class Owner(Access[Session]):
    def __init__(self, session: Session) -> None:
        self._session = session

    def session_of(self, request: Request) -> Session:
        return self._session

    def close(self) -> None:
        self._session.close()
