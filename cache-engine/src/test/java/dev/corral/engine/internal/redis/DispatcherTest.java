package dev.corral.engine.internal.redis;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.result;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.rig.Logs;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.rig.Servers;
import dev.corral.engine.spi.RedisEndpoint;
import dev.corral.testing.RedisServer;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The loop goes on beating and answering, whatever one of its tasks does. */
class DispatcherTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Duration STALENESS = Duration.ofMillis(300);
  private static final String NAME = "c:{1}";
  private static final String TAG = "#tag:{t}";

  private final Rig rig = new Rig();
  private final Logs logs = rig.own(new Logs());
  private final RedisServer redis = Servers.standalone();
  private final Set<String> broken = ConcurrentHashMap.newKeySet();
  private final AtomicInteger thrown = new AtomicInteger();
  private final InvalidationLog log = new BreakableLog();
  private final RedisEndpoint endpoint = RedisEndpoint.parse(List.of(redis.url()), null, null);
  private final RedisConnector client = new RedisConnector(endpoint, TIMEOUT);
  private final RedisContext context =
      new RedisContext(
          client,
          log,
          new Time(null, true),
          rig.namespace + ":",
          "node",
          TIMEOUT,
          STALENESS,
          nanos -> reach("latency"));
  private final Router router = new Router(context, endpoint);
  private final Dispatcher dispatcher =
      new Dispatcher(client, router, new Invalidations(context, router));

  @BeforeEach
  void start() {
    result(dispatcher.start(new BreakableListener(), STALENESS.toNanos()));
  }

  @AfterEach
  void close() throws Exception {
    result(CompletableFuture.runAsync(dispatcher::close, client.loop));
    client.close();
    rig.close();
  }

  @Test
  void heartbeatsResumeAfterTheirTimerThrew() {
    broken.add("position");
    await().until(() -> thrown.get() >= 3);
    broken.clear();
    awaitHeartbeats();
    assertThat(logs.containing("A task on the Redis thread failed")).hasSize(1);
  }

  @Test
  void aDeliveryThatThrowsStopsNeitherHeartbeatsNorLaterDeliveries() {
    redis.call("SET", context.key(NAME), "old");
    broken.add("pending");
    client.execute(() -> log.missed(List.of(NAME)));
    await().until(() -> thrown.get() >= 3);
    awaitHeartbeats();
    broken.clear();
    await().until(() -> redis.call("GET", context.key(NAME)) == null);
    assertThat(logs.containing("A task on the Redis thread failed")).hasSize(1);
  }

  @Test
  void aNameWhoseDeliveryThrowsHoldsUpNoOther() {
    broken.add("listener");
    client.execute(() -> log.missed(List.of(TAG)));
    client.execute(
        () -> log.missed(IntStream.range(0, 50).mapToObj(i -> "c:{" + i + "}").toList()));
    await().until(() -> thrown.get() > 0 && log.pending() == 1);
    broken.clear();
    await().until(() -> log.pending() == 0);
  }

  @Test
  void aRequestThatThrowsOnItsWayIsAnswered() {
    broken.add("pending");
    List<Request> requests = List.of(timeLeft(), timeLeft());
    CompletableFuture<Void> eviction = dispatcher.invalidate(List.of(NAME));
    requests.forEach(
        request -> assertThatThrownBy(() -> result(request)).isInstanceOf(Fault.class));
    result(eviction);
    assertThat(log.isPending(NAME)).isTrue();
    broken.clear();
    assertThat(result(timeLeft())).isEqualTo(-2L);
  }

  @Test
  void aRequestThatCannotBeWrittenIsAnswered() {
    Object unwritable =
        new Object() {
          @Override
          public String toString() {
            throw new IllegalStateException("broken");
          }
        };
    Request request = dispatcher.submit(Request.command(NAME, CommandType.PTTL, unwritable));
    assertThatThrownBy(() -> result(request)).isInstanceOf(Fault.class);
    awaitHeartbeats();
  }

  @Test
  void aBurstIsAnsweredAlthoughMeasuringItThrows() {
    broken.add("latency");
    Session session = router.session(NAME);
    List<Request> burst =
        result(
            dispatcher.onLoop(
                () ->
                    completedFuture(IntStream.range(0, 5000).mapToObj(i -> timeLeft()).toList())));
    burst.forEach(request -> assertThat(result(request)).isEqualTo(-2L));
    assertThat(session.hasEnded()).isFalse();
    assertThat(logs.containing("A task on the Redis thread failed")).hasSize(1);
  }

  @Test
  void anInvalidationThatCouldNotBePassedOnEndsTrust() {
    Session session = router.session(NAME);
    broken.add("listener");
    redis.call("PUBLISH", context.channel(), "1 EVICT other-1\n" + NAME);
    await().until(session::hasEnded);
    awaitHeartbeats();
  }

  @Test
  void aQueueThatNeverEmptiesLeavesRoomForHeartbeatsAndReplies() {
    AtomicBoolean busy = new AtomicBoolean(true);
    try {
      keepSubmitting(busy);
      assertThat(timeLeft()).succeedsWithin(TIMEOUT).isEqualTo(-2L);
      awaitHeartbeats();
    } finally {
      busy.set(false);
    }
  }

  private void keepSubmitting(AtomicBoolean busy) {
    dispatcher.onLoop(
        () -> {
          if (busy.get()) {
            keepSubmitting(busy);
          }
          return completedFuture(null);
        });
  }

  private Request timeLeft() {
    return dispatcher.submit(Request.command(NAME, CommandType.PTTL, context.key(NAME)));
  }

  /** Waits for trust that only a heartbeat sent after this call can give. */
  private void awaitHeartbeats() {
    long beyond = context.time().running() + STALENESS.toNanos();
    await().until(() -> router.session(NAME).isTrusted(beyond));
  }

  private void reach(String place) {
    if (broken.contains(place)) {
      thrown.incrementAndGet();
      throw new IllegalStateException("broken " + place);
    }
  }

  private final class BreakableLog extends InvalidationLog {
    @Override
    long position() {
      reach("position");
      return super.position();
    }

    @Override
    int pending() {
      reach("pending");
      return super.pending();
    }
  }

  private final class BreakableListener implements Bus.Listener {
    @Override
    public void repeated(String name) {
      invalidated(name, true);
    }

    @Override
    public void invalidated(String name, boolean byOtherNode) {
      reach("listener");
    }

    @Override
    public void leaseEnded(String name, LeaseEnd how) {}
  }
}
