package dev.corral.engine.internal.spi;

/** The answer to a read: a {@link Hit}, or the {@link Turn} to load. */
public sealed interface Claim<V> permits Hit, Turn {}
