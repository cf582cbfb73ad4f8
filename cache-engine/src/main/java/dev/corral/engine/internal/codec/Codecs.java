package dev.corral.engine.internal.codec;

import dev.corral.CacheSpec;
import java.util.List;
import tools.jackson.databind.JacksonModule;

/** A manager's codec settings, and the source of its caches' formats. */
public final class Codecs {

  public Codecs(List<JacksonModule> modules, List<String> allowedPackages) {}

  /** The formats of a cache, whose values go to Redis if {@code remote}. */
  @SuppressWarnings("DoNotCallSuggester")
  public ValueFormats forCache(CacheSpec<?, ?> spec, boolean remote) {
    throw new UnsupportedOperationException();
  }
}
