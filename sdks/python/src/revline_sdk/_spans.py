"""Gathers the OpenTelemetry spans that start inside a run. The server reads its transcript and usage from them."""

import sys
from typing import Any
from weakref import WeakValueDictionary

from ._run import Recording, current
from ._values import plain, present

DIALECTS = ("gen_ai.", "ai.", "llm.", "openinference.")


class SpanProcessor:
    """Has the methods of OpenTelemetry's class, so that nothing of OpenTelemetry need be installed."""

    def __init__(self) -> None:
        self._owners: WeakValueDictionary[int, Recording] = WeakValueDictionary()
        self._joined: object = None

    def join_global_provider(self) -> None:
        """The application may have added it too. A span is still gathered once."""
        get_provider = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer_provider", None)
        provider: Any = get_provider and get_provider()
        if provider is not self._joined and hasattr(provider, "add_span_processor"):
            self._joined = provider
            provider.add_span_processor(self)

    def on_start(self, span: Any, parent_context: object = None) -> None:
        # A framework's own threads may carry OpenTelemetry's context and no other.
        recording = current.get() or (span.parent and self._owners.get(span.parent.span_id))
        if recording and recording.is_open:
            span.set_attribute("revline.run", recording.run_id)
            self._owners[span.context.span_id] = recording
            recording.trace_id = recording.trace_id or f"{span.context.trace_id:032x}"

    def on_end(self, span: Any) -> None:
        recording = self._owners.pop(span.context.span_id, None)
        if recording and recording.is_open and any(name.startswith(DIALECTS) for name in span.attributes):
            has_failed = span.status.status_code.name == "ERROR"
            recording.spans.append(
                present(
                    spanId=f"{span.context.span_id:016x}",
                    parentSpanId=span.parent and f"{span.parent.span_id:016x}",
                    name=span.name,
                    startTimeUnixNano=str(span.start_time),
                    endTimeUnixNano=str(span.end_time),
                    attributes=plain(span.attributes),
                    error=(span.status.description or "") if has_failed else None,
                )
            )

    def _on_ending(self, span: object) -> None:
        pass

    def shutdown(self) -> None:
        pass

    def force_flush(self, timeout_millis: int = 30_000) -> bool:
        return True


# One for all clients, since a provider never lets go of a processor.
span_processor = SpanProcessor()
