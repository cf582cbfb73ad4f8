package dev.corral.manual;

import dev.corral.CacheManager;
import dev.corral.TestClock;
import dev.corral.engine.Corral;
import dev.corral.testing.RedisServer;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs a recipe's tests in the process and on Redis. */
@ParameterizedClass(name = "on Redis: {0}")
@ValueSource(booleans = {false, true})
abstract class Recipe {
  final Instant start = Instant.now();
  final TestClock clock = new TestClock(start);
  @Parameter boolean onRedis;
  CacheManager caches;
  RedisServer redis;

  @BeforeEach
  void startTheManager() {
    Corral.Builder builder = Corral.builder().clock(clock);
    if (onRedis) {
      redis = RedisServer.start();
      builder.redis(redis.url()).namespace("shop");
    }
    caches = builder.build();
  }

  @AfterEach
  void closeTheManager() {
    caches.close();
    if (onRedis) {
      redis.close();
    }
  }
}
