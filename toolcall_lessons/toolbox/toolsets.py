"""From a configuration to tools that run, with their policies stacked in one place."""

import functools
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..execution import (
    CachedToolExecutor,
    ResultStore,
    RiskLevel,
    ToolLogger,
    ToolSecurityPolicy,
    call_tool_with_retry,
    with_logging,
    with_permissions,
    with_timeout,
)
from ..execution.freshness import fingerprint
from ..execution.retry import Execute
from ..jsonfiles import ConfigError
from ..messages import Schema, ToolCall, ToolResult, as_json_schema
from ..tools import ToolRegistry
from ..tools.schema import Signature, describe
from .config import Config, Source, read_config
from .loading import load_object

OUTPUTS = {
    "schema": "tools_schema.json",
    "schema report": "tool_schema_report.json",
    "messages": "tool_messages.json",
    "log": "tool_call_log.jsonl",
    "statistics": "tool_stats_report.md",
    "cache": "tool_cache.sqlite",
    "journal": "tool_cache.sqlite-journal",
}


@dataclass(frozen=True)
class Settings:
    function: Callable[..., Any]
    returns: Any
    risk: RiskLevel | None  # None: nobody has rated it
    retries: int
    cache: bool
    data_root: Path | None  # None: it takes none


class Toolset:
    """`Toolset("tools.yaml", "basic")` has a registry, `tools`, and makes an `executor` for it."""

    def __init__(self, config: Source, name: str | None = None) -> None:
        self.config = read_config(config)
        self.tools = ToolRegistry()
        self.settings = {
            each: _register(self.tools, self.config, each) for each in self.config.toolset(name)
        }
        self.parts = {
            name: getattr(each.function, "parts", ()) for name, each in self.settings.items()
        }

    @property
    def risks(self) -> dict[str, RiskLevel]:
        """For a `ToolSecurityPolicy`. A composite's part shares its rating, unless the file rates it."""
        own = {name: each.risk for name, each in self.settings.items() if each.risk}
        parts = {part: risk for name, risk in own.items() for part in self.parts[name]}
        stated = {name: _risk(self.config, name, None) for name in self.config.tools}
        return parts | {name: risk for name, risk in stated.items() if risk} | own

    def schemas(self) -> list[dict[str, Any]]:
        """The definitions in OpenAI's format, with what each tool returns as `x-returns`."""
        return [
            {
                "type": "function",
                "function": each | {"x-returns": self.settings[each["name"]].returns},
            }
            for each in self.tools.schemas()
        ]

    def executor(
        self,
        *,
        retry: int = 0,
        retry_delay: float = 0.5,
        cache: ResultStore | None = None,
        policy: ToolSecurityPolicy | None = None,
        role: str = "user",
        logger: ToolLogger | None = None,
    ) -> Execute:
        """A call passes through the log, permissions, the cache, retries and its timeout, in that order."""
        if min(retry, retry_delay) < 0:
            raise ValueError("retry and retry_delay cannot be negative.")
        execute: Execute = functools.partial(self._with_retries, retries=retry, delay=retry_delay)
        if cache is not None:
            cacheable = [name for name, each in self.settings.items() if each.cache]
            root = self.config.data_root
            execute = CachedToolExecutor(
                execute, cacheable, cache, data_root=root, version=self._version
            ).execute
        if policy is not None:
            execute = with_permissions(execute, policy, role, self.parts)

        def known_only(call: ToolCall, execute: Execute = execute) -> ToolResult:
            """A misspelt name gets the registry's suggestions, and nobody is asked to confirm it."""
            return (execute if call.name in self.tools else self.tools.execute)(call)

        return known_only if logger is None else with_logging(known_only, logger)

    def _with_retries(self, call: ToolCall, retries: int, delay: float) -> ToolResult:
        return call_tool_with_retry(
            call,
            self.tools.execute,
            idempotent=self.tools.is_idempotent(call.name),
            retries=max(
                retries, self.settings[call.name].retries if call.name in self.settings else 0
            ),
            base_delay=delay,
            max_delay=max(delay, 8),
        )

    def _version(self, call: ToolCall) -> str | None:
        """A cached result is stale once its files, its entry or its function's own file have changed."""
        settings, entry = self.settings[call.name], self.config.tools[call.name]
        source = getattr(
            getattr(inspect.unwrap(settings.function), "__code__", None), "co_filename", ""
        )
        files = fingerprint(call, settings.data_root, set(OUTPUTS.values()))
        beside = [
            str(self.config.folder / each)
            for each in call.arguments.values()
            if isinstance(each, str)
        ]
        return (
            files and f"{files} {fingerprint(ToolCall('', {'': [source, *beside]}), None)} {entry}"
        )


def _register(tools: ToolRegistry, config: Config, name: str) -> Settings:
    entry, key = config.tools[name], f"tools.{name}"
    try:
        function = load_object(entry["module"], entry["function"], config.folder)
    except ConfigError as error:
        raise config.mistake(
            f"{key}.{'module' if error.__cause__ else 'function'}", error
        ) from None
    if not callable(function):
        raise config.mistake(f"{key}.function", f"{entry['function']} is not a function.")
    described, risk, root = describe(function), _risk(config, name, function), None
    runnable = with_timeout(entry["timeout"])(function) if "timeout" in entry else function
    if "data_root" in Signature(function).hidden:
        if (root := config.data_root) is None or not root.is_dir():
            problem = "is missing" if root is None else f"{root} is not a folder"
            raise config.mistake("data_root", f"{problem}, and {name} needs it.")
        runnable = functools.partial(runnable, data_root=_as_wanted(root, function))
    retry, cache = entry.get("retry"), entry.get("cache", False)
    try:
        tools.register(
            runnable,
            name=name,
            description=entry.get("description"),
            parameters=_parameters(entry["parameters"], function)
            if "parameters" in entry
            else None,
            idempotent=bool(cache or risk is RiskLevel.SAFE) if retry is None else bool(retry),
        )
    except (TypeError, ValueError, AttributeError) as error:
        raise config.mistake(f"{key}.parameters", error) from None
    returns = json.loads(
        json.dumps(entry.get("returns", described.get("returns", "")), default=str)
    )
    return Settings(function, returns, risk, 0 if retry is True else retry or 0, cache, root)


def _as_wanted(root: Path, function: Callable[..., Any]) -> Path | str:
    hint = inspect.signature(function).parameters["data_root"].annotation
    return str(root) if "str" in str(hint) and "Path" not in str(hint) else root


def _risk(config: Config, name: str, function: object) -> RiskLevel | None:
    try:
        stated = config.tools[name].get("risk", getattr(function, "risk", None))
        return None if stated is None else RiskLevel.of(stated)
    except ValueError as error:
        raise config.mistake(f"tools.{name}.risk", error) from None


def _parameters(stated: dict[str, Any], function: Callable[..., Any]) -> Schema:
    """What the file says, over what the function says. A whole JSON Schema is taken as it is."""
    schema, signature = as_json_schema(stated), Signature(function)
    if not isinstance(
        schema.get("properties", {} if stated.get("type") == "object" else None), dict
    ):
        raise ValueError("give each parameter a mapping, as in `city: {type: string}`.")
    rules = {
        name: rule for name, rule in schema.get("properties", {}).items() if name != "data_root"
    }
    for name in rules.keys() - signature.parameters.keys() if not signature.takes_extras else ():
        raise ValueError(f"the function has no parameter {name!r}.")
    required = [name for name in schema.get("required", ()) if name != "data_root"]
    if schema != stated and not signature.problems:  # the flat form
        own = signature.schema()
        inferred = {
            name: {
                k: v
                for k, v in rule.items()
                if "type" not in rules.get(name, ()) or k in ("description", "default")
            }
            for name, rule in own["properties"].items()
        }
        rules = {name: inferred.get(name, {}) | rules.get(name, {}) for name in inferred | rules}
        required += [n for n in own["required"] if n not in required and "default" not in rules[n]]
        schema = own
    for name, rule in rules.items():
        if rule.get("type") == "string" and not all(
            isinstance(each, str) for each in rule.get("enum", ())
        ):
            raise ValueError(
                f"the enum of {name!r} must be text. Put quotes round yes, no and numbers."
            )
    needed = [name for name, each in signature.parameters.items() if each.default is each.empty]
    if absent := next((name for name in [*needed, *required] if name not in rules), None):
        raise ValueError(f"{absent!r} is required, and is not among the properties.")
    return schema | {"properties": rules, "required": required}
