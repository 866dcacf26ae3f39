import protobuf from 'protobufjs';

/**
 * The fields of OTLP's messages that Revline reads or writes. Any other is skipped. An id is bytes in protobuf, and
 * hex text in JSON.
 */
export function messagesWith(id: 'bytes' | 'string'): Record<'Request' | 'Response' | 'Status', protobuf.Type> {
  const { root } = protobuf.parse(`
    syntax = "proto3";
    message Request { repeated ResourceSpans resource_spans = 1; }
    message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
    message Resource { repeated KeyValue attributes = 1; }
    message ScopeSpans { repeated Span spans = 2; }
    message Span {
      ${id} trace_id = 1;
      ${id} span_id = 2;
      ${id} parent_span_id = 4;
      string name = 5;
      fixed64 start_time_unix_nano = 7;
      fixed64 end_time_unix_nano = 8;
      repeated KeyValue attributes = 9;
      repeated Event events = 11;
      SpanStatus status = 15;
      fixed32 flags = 16;
    }
    message Event { string name = 2; repeated KeyValue attributes = 3; }
    message SpanStatus { string message = 2; StatusCode code = 3; }
    enum StatusCode { STATUS_CODE_UNSET = 0; STATUS_CODE_OK = 1; STATUS_CODE_ERROR = 2; }
    message KeyValue { string key = 1; AnyValue value = 2; }
    message AnyValue {
      oneof value {
        string string_value = 1;
        bool bool_value = 2;
        int64 int_value = 3;
        double double_value = 4;
        ArrayValue array_value = 5;
        KeyValueList kvlist_value = 6;
        bytes bytes_value = 7;
      }
    }
    message ArrayValue { repeated AnyValue values = 1; }
    message KeyValueList { repeated KeyValue values = 1; }

    message Response { PartialSuccess partial_success = 1; }
    message PartialSuccess { int64 rejected_spans = 1; string error_message = 2; }
    message Status { int32 code = 1; string message = 2; }
  `);
  return {
    Request: root.lookupType('Request'),
    Response: root.lookupType('Response'),
    Status: root.lookupType('Status'),
  };
}

/** A 64-bit integer. Its own `toString` takes many times as long as a BigInt's. */
interface Long {
  toBigInt(): bigint;
}

/** Only its one own property was sent. The others read as defaults. */
export interface AnyValue {
  stringValue: string;
  boolValue: boolean;
  intValue: Long;
  doubleValue: number;
  arrayValue: { values: AnyValue[] };
  kvlistValue: { values: KeyValue[] };
  bytesValue: Uint8Array;
}

export interface KeyValue {
  key: string;
  value: AnyValue | null;
}

export interface WireSpan {
  traceId: Buffer | string;
  spanId: Buffer | string;
  parentSpanId: Buffer | string;
  name: string;
  startTimeUnixNano: Long;
  endTimeUnixNano: Long;
  attributes: KeyValue[];
  events: { name: string; attributes: KeyValue[] }[];
  status: { message: string; code: number } | null;
  flags: number;
}

export interface WireRequest {
  resourceSpans: { resource: { attributes: KeyValue[] } | null; scopeSpans: { spans: WireSpan[] }[] }[];
}
