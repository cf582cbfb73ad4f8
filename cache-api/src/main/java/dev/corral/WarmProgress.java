package dev.corral;

/**
 * How far a warm-up has come.
 *
 * @param keys keys dealt with
 * @param loaded of those, the ones that this warm-up passed to its loader
 */
public record WarmProgress(long keys, long loaded) {}
