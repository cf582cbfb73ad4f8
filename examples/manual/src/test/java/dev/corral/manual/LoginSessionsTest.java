package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.Tiers;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LoginSessionsTest extends Recipe {
  record Login(long userId) {}

  private final String sessionId = "9f86d081884c7d65";
  private final Login login = new Login(7);
  private Cache<String, Login> sessions;

  @BeforeEach
  void logIn() {
    sessions =
        caches.cache(
            CacheSpec.of("sessions", String.class, Login.class)
                .slidingExpiry(Duration.ofMinutes(30))
                .ttl(Duration.ofHours(12))
                .jitter(Duration.ZERO)
                .tiers(Tiers.SHARED));

    sessions.put(sessionId, login); // log in
  }

  @Test
  void aSessionInUseLastsUntilTheCap() {
    for (int minutes = 20; minutes < 12 * 60; minutes += 20) {
      clock.advance(Duration.ofMinutes(20));
      assertThat(sessions.getIfPresent(sessionId)).as("after %d min", minutes).isEqualTo(login);
    }
    clock.advance(Duration.ofMinutes(20));
    assertThat(sessions.getIfPresent(sessionId)).isNull();
  }

  @Test
  void anIdleSessionEnds() {
    clock.advance(Duration.ofMinutes(29));
    assertThat(sessions.getIfPresent(sessionId)).isEqualTo(login);
    if (onRedis) {
      // There the key's own TTL ends it, by a clock that a test cannot advance.
      long left = (Long) redis.call("PTTL", "shop:sessions:{" + sessionId + "}");
      assertThat(Duration.ofMillis(left)).isBetween(Duration.ofMinutes(30), Duration.ofMinutes(33));
    } else {
      clock.advance(Duration.ofMinutes(33));
      assertThat(sessions.getIfPresent(sessionId)).isNull();
    }
  }

  @Test
  void loggingOutEndsASession() {
    Login current = sessions.getIfPresent(sessionId); // each request; null: not logged in
    sessions.evict(sessionId); // log out

    assertThat(current).isEqualTo(login);
    assertThat(sessions.getIfPresent(sessionId)).isNull();
  }
}
