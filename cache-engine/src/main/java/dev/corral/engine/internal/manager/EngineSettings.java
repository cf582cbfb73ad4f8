package dev.corral.engine.internal.manager;

import dev.corral.TestClock;
import dev.corral.engine.internal.redis.RedisEndpoint;
import dev.corral.engine.internal.spi.Engine;
import dev.corral.monitor.CacheListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JacksonModule;

/** What a manager is started with. The public builder and the Spring module both fill it in. */
public final class EngineSettings {
  public @Nullable RedisEndpoint redis;
  public @Nullable String namespace;
  public Duration redisTimeout = Duration.ofMillis(500);
  public Duration maxStaleness = Duration.ofSeconds(2);
  public long nearMemory = Runtime.getRuntime().maxMemory() / 10;
  public @Nullable Executor executor;
  public @Nullable TestClock clock;
  public final List<CacheListener> listeners = new ArrayList<>();
  public final List<JacksonModule> jacksonModules = new ArrayList<>();
  public final List<String> allowedPackages = new ArrayList<>();

  /** Not a user's setting: long enough for a pause, short enough to free a dead holder's key. */
  public Duration leaseTtl = Duration.ofSeconds(4);

  /** Checks the settings and starts a manager. */
  @SuppressWarnings("DoNotCallSuggester")
  public Engine start() {
    throw new UnsupportedOperationException();
  }
}
