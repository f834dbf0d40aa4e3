"""Our tools and our stored replies, in the shapes that smolagents takes."""

import sys

import openai
import smolagents
from smolagents.models import get_clean_message_list, get_tool_json_schema, tool_role_conversions

from toolcall_lessons import Message, Reply, ToolCall
from toolcall_lessons.evaluation.stored import StoredReplies
from toolcall_lessons.models import GRANITE, NotRecordedError

SETTINGS = {"temperature": 0, "max_tokens": 1000}


class BridgedTool(smolagents.Tool):
    """One of a registry's tools, which notes each effect that it has."""

    skip_forward_signature_validation = True
    output_type = "any"

    def __init__(self, tools, definition, effects):
        self.tools, self.effects = tools, effects
        self.name, self.description = definition["name"], definition["description"]
        self.inputs = {}
        for name, rule in definition["parameters"]["properties"].items():
            self.inputs[name] = {"description": name.replace("_", " "), **rule}
            if name not in definition["parameters"].get("required", ()):
                self.inputs[name]["nullable"] = True
        super().__init__()

    def forward(self, *values, **named):
        call = ToolCall(self.name, dict(zip(self.inputs, values, strict=False)) | named)
        result = self.tools.execute(call)
        if not result.ok:
            raise RuntimeError(result.error)
        if not self.tools.is_idempotent(self.name):
            self.effects.append(call)
        return result.value


class BridgedModel(smolagents.Model):
    """Granite's replies from `path`. With `record`, a missing one is asked of the server, and kept."""

    def __init__(self, path, record):
        super().__init__(model_id=GRANITE)
        labels = {"model": GRANITE, "quantisation": "Q8_0", "settings": SETTINGS}
        self.stored, self.record = StoredReplies(path, labels), record
        self.replies = []

    def generate(self, messages, stop_sequences=None, tools_to_call_from=None):
        turns = get_clean_message_list(
            messages, tool_role_conversions, flatten_messages_as_text=True
        )
        chat = [Message(turn["role"].value, turn["content"]) for turn in turns]
        if self.record:
            self.stored.live = Server(stop_sequences, tools_to_call_from)
        try:
            reply = self.stored.reply(chat)
        except (NotRecordedError, openai.OpenAIError) as error:
            # smolagents would catch an exception, and our fault would be scored as its failure.
            sys.exit(f"{error}\nServe Granite, and run this with --record.")
        self.replies.append(reply)
        usage = smolagents.TokenUsage(*reply.tokens)
        return smolagents.ChatMessage("assistant", reply.text, token_usage=usage)

    def parse_tool_calls(self, message):
        """The id is shown to the model, so a random one could never be replayed."""
        message = super().parse_tool_calls(message)
        message.tool_calls[0].id = f"call_{len(self.replies)}"
        return message


class Server:
    """The server at OPENAI_BASE_URL. Given tools, it can reply only with one valid call.

    That is what smolagents asks for, with `tool_choice="required"`. Under Granite's template,
    llama.cpp ignores it, and leaves calls in the text in a form that smolagents cannot read.
    """

    def __init__(self, stop, tools):
        self.options = {"stop": stop or []}
        if tools:
            schema = {"name": "call", "schema": {"anyOf": [a_call_of(tool) for tool in tools]}}
            self.options["response_format"] = {"type": "json_schema", "json_schema": schema}
            self.options["stop"] = [*stop, "\n\n"]  # or the model pads the call with white space

    def reply(self, messages, tools):
        chat = [{"role": each.role, "content": each.content} for each in messages]
        response = openai.OpenAI(timeout=3600).chat.completions.create(
            model=GRANITE, messages=chat, **SETTINGS, **self.options
        )
        choice, usage = response.choices[0], response.usage
        return Reply(
            choice.message.content or "",
            stop_reason="length" if choice.finish_reason == "length" else "end",
            tokens=(usage.prompt_tokens, usage.completion_tokens),
        )


def a_call_of(tool):
    parameters = get_tool_json_schema(tool)["function"]["parameters"]
    return {
        "type": "object",
        "properties": {"name": {"const": tool.name}, "arguments": parameters},
        "required": ["name", "arguments"],
    }
