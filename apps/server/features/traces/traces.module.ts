import { Module } from '@nestjs/common';
import { TraceEnding } from './ending.js';
import { OtlpEndpoint } from './otlp-endpoint.js';

@Module({ providers: [OtlpEndpoint, TraceEnding] })
export class TracesModule {}
