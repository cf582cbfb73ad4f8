package dev.corral.monitor;

/** What a survey of the namespace in Redis found. */
public record AuditReport() {}
