"""The library's tools for a LangChain agent of your own."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from langchain_core.tools import BaseTool, BaseToolkit, StructuredTool, ToolException
from pydantic import ConfigDict, ValidationError

from cr_refiner.errors import CRRefinerError
from cr_refiner.tools.room_tools import Result, RoomTools
from cr_refiner.tools.searchable import SearchableLibrary


class RoomToolkit(BaseToolkit):
    """`RoomToolkit(library=library).get_tools()`. The model reads a few lines; the full result is the artifact."""

    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")

    library: SearchableLibrary

    def get_tools(self) -> list[BaseTool]:
        return [_as_tool(action) for action in RoomTools(self.library).all()]


def arguments_fault(error: Any) -> str:
    """What a model needs in order to mend its call."""
    faults = error.errors() if isinstance(error, ValidationError) else []
    return "Bad arguments: " + "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in faults)


def _as_tool(action: Callable[..., Result]) -> BaseTool:
    @wraps(action)
    def run(**arguments: Any) -> tuple[str, dict[str, Any]]:
        try:
            return action(**arguments)
        except CRRefinerError as error:
            raise ToolException(str(error)) from error  # Any other exception would end the agent's run.

    return StructuredTool.from_function(
        run, response_format="content_and_artifact", handle_tool_error=True, handle_validation_error=arguments_fault
    )
