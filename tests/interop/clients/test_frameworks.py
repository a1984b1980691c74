"""Runs an agent framework with a scripted model, and prints each tool result as that model was shown it."""

import asyncio
import json
import re
import sys

shown = []


def next_call(last_result):
    """The model's next tool call, or None. It can repair its call only by reading the violation."""
    if last_result is None:
        return "list_issues", {"limit": 1000}
    shown.append(last_result)
    if len(shown) == 1:
        return "list_issues", {"limit": int(re.search(r"at most (\d+)", last_result)[1])}
    if len(shown) == 2:
        return "create_issue", {}
    return ("export", {}) if len(shown) < 13 else None


async def with_langchain(url):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, ToolMessage
    from langchain_core.outputs import ChatGeneration, ChatResult
    from langchain_mcp_adapters.client import MultiServerMCPClient

    class Scripted(BaseChatModel):
        @property
        def _llm_type(self):
            return "scripted"

        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, stop=None, run_manager=None, **options):
            call = next_call(str(messages[-1].content) if isinstance(messages[-1], ToolMessage) else None)
            calls = [{"name": call[0], "args": call[1], "id": f"call{len(shown)}"}] if call else []
            return ChatResult(generations=[ChatGeneration(message=AIMessage(content="Done.", tool_calls=calls))])

    tools = await MultiServerMCPClient({"api": {"url": url, "transport": "streamable_http"}}).get_tools()
    await create_agent(Scripted(), tools).ainvoke({"messages": [{"role": "user", "content": "Go."}]}, {"recursion_limit": 50})


async def with_openai_agents(url):
    from agents import Agent, Model, ModelResponse, Runner, Usage, set_tracing_disabled
    from agents.mcp import MCPServerStreamableHttp
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

    class Scripted(Model):
        async def get_response(self, system_instructions, input, *arguments, **options):
            last = input[-1]
            call = next_call(str(last["output"]) if last.get("type") == "function_call_output" else None)
            if call:
                item = ResponseFunctionToolCall(
                    type="function_call", call_id=f"call{len(shown)}", name=call[0], arguments=json.dumps(call[1])
                )
            else:
                text = ResponseOutputText(type="output_text", text="Done.", annotations=[])
                item = ResponseOutputMessage(
                    type="message", id="end", role="assistant", status="completed", content=[text]
                )
            return ModelResponse(output=[item], usage=Usage(), response_id=None)

        def stream_response(self, *arguments, **options):
            raise NotImplementedError

    # Or the SDK would send traces to its maker.
    set_tracing_disabled(True)
    async with MCPServerStreamableHttp({"url": url}, client_session_timeout_seconds=60) as server:
        await Runner.run(Agent(name="test", model=Scripted(), mcp_servers=[server]), "Go.", max_turns=20)


asyncio.run({"langchain": with_langchain, "openai-agents": with_openai_agents}[sys.argv[2]](sys.argv[1]))
print(json.dumps(shown))
