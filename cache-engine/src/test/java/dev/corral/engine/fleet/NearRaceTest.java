package dev.corral.engine.fleet;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.never;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.spec;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheStats.Count;
import dev.corral.Codec;
import dev.corral.TestClock;
import dev.corral.Tiers;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.rig.Servers;
import dev.corral.testing.RedisServer;
import dev.corral.testing.TcpProxy;
import java.lang.reflect.Type;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Races between Redis's replies, its messages and the near tier. */
class NearRaceTest {
  private final Rig rig = new Rig();
  private final RedisServer redis = Servers.standalone();
  private final TcpProxy proxy = rig.own(TcpProxy.start(redis.port()));

  @AfterEach
  void close() throws Exception {
    proxy.restore();
    rig.close();
  }

  /** Text, with a hook between Redis's reply and the near tier. */
  private record Plain(String format, Runnable onDecode) implements Codec {
    @Override
    public byte[] encode(Object value, Type type) {
      return value.toString().getBytes(UTF_8);
    }

    @Override
    public Object decode(byte[] bytes, Type type) {
      onDecode.run();
      return new String(bytes, UTF_8);
    }
  }

  private CacheManager direct() {
    return rig.patientNode(List.of(redis.url()));
  }

  private CacheManager proxied() {
    return rig.patientNode(List.of(proxy.url()));
  }

  @ParameterizedTest
  @CsvSource({"evict,true", "evict,false", "put,true", "put,false", "clear,true", "clear,false"})
  void aChangeDuringARefillKeepsTheOldValueOut(String change, boolean sameNode) {
    AtomicReference<Runnable> hook = new AtomicReference<>(() -> {});
    var spec = spec().codec(new Plain("text", () -> hook.getAndSet(() -> {}).run()));
    Cache<Long, String> reader = direct().cache(spec);
    Cache<Long, String> other = direct().cache(spec);
    other.put(1L, "old");
    await().until(() -> reader.stats().count(Count.INVALIDATIONS_HEARD) == 1);
    Cache<Long, String> writer = sameNode ? reader : other;
    AtomicBoolean raced = new AtomicBoolean();
    hook.set(
        () -> {
          switch (change) {
            case "evict" -> writer.evict(1L);
            case "put" -> writer.put(1L, "new");
            default -> writer.clear();
          }
          await().until(() -> sameNode || reader.stats().count(Count.INVALIDATIONS_HEARD) == 2);
          raced.set(true);
        });
    assertThat(reader.get(1L, never())).isEqualTo("old");
    assertThat(raced).isTrue();
    assertThat(reader.getIfPresent(1L)).isNotEqualTo("old");
  }

  @Test
  void aNodeSeesItsOwnChangeBeforeAnyMessageComesBack() {
    Cache<Long, String> cache = proxied().cache(spec());
    cache.get(1L, key -> "old");
    proxy.subscribers().toClient().hold();
    cache.put(1L, "new");
    assertThat(cache.getIfPresent(1L)).isEqualTo("new");
    cache.clear();
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void sharedTiersSeeAChangeAtOnceWithoutAnyMessage() {
    var spec = spec().tiers(Tiers.SHARED).tags(key -> Set.of("t"));
    Cache<Long, String> deaf = proxied().cache(spec);
    CacheManager other = direct();
    proxy.subscribers().toClient().hold();
    for (Runnable change :
        List.<Runnable>of(
            () -> other.cache(spec).evict(1L),
            other.cache(spec)::clear,
            () -> other.evictTag("t"))) {
      assertThat(deaf.get(1L, key -> "v")).isEqualTo("v");
      assertThat(deaf.getIfPresent(1L)).isEqualTo("v");
      change.run();
      assertThat(deaf.getIfPresent(1L)).isNull();
    }
  }

  @Test
  void theLeaseFencesALoadWhoseNodeHasHeardNothing() {
    Cache<Long, String> deaf = proxied().cache(spec());
    Cache<Long, String> other = direct().cache(spec());
    proxy.subscribers().toClient().hold();
    deaf.get(
        1L,
        key -> {
          other.evict(key);
          return "old";
        });
    assertThat(other.getIfPresent(1L)).isNull();
    assertThat(deaf.getIfPresent(1L)).isNull();
  }

  @Test
  void aSilentSubscriptionStopsNearHitsWithinMaxStaleness() {
    Cache<Long, String> deaf = proxied().cache(spec());
    Cache<Long, String> other = direct().cache(spec());
    deaf.getAll(range(1, 3), Rig::rows);
    proxy.subscribers().toClient().blackHole();
    other.evict(1L);
    other.clear();
    rig.clock.advance(Duration.ofSeconds(2));
    assertThat(deaf.getIfPresent(1L)).isNull();
    assertThat(deaf.getIfPresent(2L)).isNull();
  }

  @Test
  void whatWasKeptBeforeAGapIsNotTrustedAfterIt() {
    CacheManager node = proxied();
    Cache<Long, String> cache = node.cache(spec());
    cache.get(1L, key -> "old");
    proxy.subscribers().cut();
    await().until(() -> node.monitor().status().primariesDown() == 1);
    direct().cache(spec()).evict(1L);
    rig.clock.advance(Duration.ofSeconds(2));
    proxy.restore();
    await().until(() -> node.monitor().status().primariesDown() == 0);
    assertThat(cache.getIfPresent(1L)).isNull();
  }

  @Test
  void nodesWithDifferentCodecsOrTiersStillInvalidateEachOther() {
    Cache<Long, String> json = direct().cache(spec());
    Cache<Long, String> text = direct().cache(spec().codec(new Plain("text", () -> {})));
    Cache<Long, String> near = direct().cache(spec().tiers(Tiers.NEAR));
    List<Cache<Long, String>> all = List.of(json, text, near);
    for (Cache<Long, String> writer : all) {
      all.forEach(cache -> cache.get(1L, key -> "v"));
      writer.evict(1L);
      await().until(() -> all.stream().allMatch(cache -> cache.getIfPresent(1L) == null));
    }
  }

  @Test
  void aDeadlineIsByRedissClockWhateverTheNodesClocksSay() {
    Instant deadline = Instant.now().plusSeconds(300);
    var spec = spec().expireAt((key, value) -> deadline);
    List<TestClock> clocks =
        List.of(
            new TestClock(Instant.now().plus(1, ChronoUnit.HOURS)),
            new TestClock(Instant.now().minus(1, ChronoUnit.HOURS)));
    var caches =
        clocks.stream()
            .map(
                clock ->
                    rig.node(List.of(redis.url()), settings -> settings.clock = clock).cache(spec))
            .toList();
    caches.get(0).put(1L, "fast clock");
    caches.get(1).put(2L, "slow clock");
    for (long key : range(1, 3)) {
      assertThat((Long) redis.call("PTTL", rig.key(key))).isBetween(280_000L, 300_100L);
      assertThat(caches).allSatisfy(cache -> assertThat(cache.getIfPresent(key)).isNotNull());
    }
    clocks.forEach(clock -> clock.advance(Duration.ofMinutes(5)));
    assertThat(caches)
        .allSatisfy(cache -> assertThat(cache.getAll(range(1, 3), keys -> Map.of())).isEmpty());
  }
}
