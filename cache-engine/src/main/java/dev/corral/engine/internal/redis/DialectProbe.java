package dev.corral.engine.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.store.Names;
import dev.corral.engine.spi.Futures;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a primary's {@link Dialect}, by running every command and script on keys of its own. It
 * publishes only on this node's echo channel. An ordinary Redis passes in one round trip.
 *
 * <p>Replies are not enough. A proxy may run a script on the shard of its first key, where it
 * deletes nothing of the others and publishes to nobody, and then report success.
 */
final class DialectProbe {
  // Their slots lie in the four quarters of all, and differ modulo 2 and 3.
  private static final List<String> FAR_APART = List.of("0", "1", "2", "3");
  private static final long MILLIS = 10_000;
  private static final String PLANTED = "1";

  /** The choice, and why it is not the ordinary one. */
  record Finding(Dialect dialect, @Nullable String reason) {}

  private final RedisContext context;
  private final CommandConnection control;
  private final Hearing hearing;
  private final Subscription subscription;
  private final boolean inCluster;
  private final List<String> keys;
  private final List<Subscription.Echo> echoes = new ArrayList<>();

  /** Makes one for a single run. {@code ownTag} is a hash tag that the primary holds. */
  DialectProbe(
      RedisContext context,
      CommandConnection control,
      Hearing hearing,
      Subscription subscription,
      Shard shard,
      String ownTag) {
    this.context = context;
    this.control = control;
    this.hearing = hearing;
    this.subscription = subscription;
    inCluster = shard.inCluster();
    keys =
        (FAR_APART.stream().allMatch(shard::holds) ? FAR_APART.stream() : Stream.of(ownTag))
            .map(tag -> context.key("#probe:" + context.node() + ":{" + tag + "}"))
            .toList();
  }

  /** Fails with the refused command if no dialect fits. */
  CompletableFuture<Finding> run() {
    Trial ordinary = new Trial(Dialect.ORDINARY);
    Subscription.Echo last = expectEcho();
    Request published = ordinary.send(subscription.publishing(last));
    CompletableFuture<Boolean> pings =
        inCluster
            ? subscription.ping().heard().handle((pong, failure) -> failure == null)
            : completedFuture(false);
    return ordinary
        .start()
        .thenCompose(answered -> published)
        .thenCompose(
            receivers ->
                hearing.await("echo", last, published, last.heard().thenCompose(heard -> pings)))
        .thenCompose(canPing -> choose(ordinary, canPing))
        .whenComplete((finding, failure) -> echoes.forEach(subscription::forget));
  }

  private Subscription.Echo expectEcho() {
    Subscription.Echo echo = subscription.expectEcho();
    echoes.add(echo);
    return echo;
  }

  private CompletableFuture<Finding> choose(Trial ordinary, boolean canPing) {
    String flaw = ordinary.flaw();
    if (flaw == null) {
      return completedFuture(new Finding(ordinary.dialect(canPing), null));
    }
    Trial confined = new Trial(Dialect.CONFINED);
    return confined
        .start()
        .thenApply(
            answered -> {
              Fault refusal = confined.refusal();
              if (refusal != null) {
                throw refusal;
              }
              return new Finding(confined.dialect(false), flaw);
            });
  }

  /** All that Corral sends, in one wording. */
  private final class Trial {
    private final Dialect wording;
    private final List<Request> sent = new ArrayList<>();
    private final List<Request> evictions = new ArrayList<>();
    private final List<Request> leftOver = new ArrayList<>();
    private final @Nullable Request mergedRead;
    private final Request slidingRead;

    Trial(Dialect wording) {
      this.wording = wording;
      for (String key : keys) {
        String echo = expectEcho().payload();
        script(Script.HEARTBEAT, List.of(key), "*", PLANTED, MILLIS, channel(), echo);
      }
      mergedRead = inCluster ? null : command(CommandType.MGET, keys.toArray());
      slidingRead = command(CommandType.GETEX, keys.get(0), "PX", MILLIS);
      useOneKey(keys.get(0));
      List<List<String>> groups =
          keys.stream().map(key -> List.of(key + Names.LEASE, key)).toList();
      if (mergesScripts()) {
        groups = List.of(groups.stream().flatMap(List::stream).toList());
      }
      groups.forEach(group -> evictions.add(script(Script.EVICT, group, channel(), "")));
      if (wording.confined()) {
        command(CommandType.DEL, keys.get(0));
      }
      keys.forEach(key -> leftOver.add(command(CommandType.PTTL, key)));
    }

    // In an order that reaches each command in the scripts.
    private void useOneKey(String key) {
      List<String> entry = List.of(key);
      List<String> lease = List.of(key + Names.LEASE);
      List<String> both = List.of(key, key + Names.LEASE);
      command(CommandType.GET, key);
      script(Script.SLIDE, entry, MILLIS);
      script(Script.EXPIRE, entry, PLANTED, MILLIS);
      script(Script.ACQUIRE, both, "a", MILLIS, PLANTED, "");
      script(Script.ACQUIRE, both, "b", MILLIS, PLANTED, "");
      script(Script.RENEW, lease, "a", MILLIS);
      script(Script.RELEASE, lease, "a", channel(), "");
      script(Script.ACQUIRE, both, "c", MILLIS, PLANTED, "");
      script(Script.FILL, both, "c", PLANTED, MILLIS, channel(), "", 0, PLANTED);
      script(Script.PUT, both, PLANTED, MILLIS, PLANTED, Long.MAX_VALUE, channel(), "");
      script(Script.TOKEN, entry, "abc", MILLIS);
      script(Script.UNTOKEN, entry, "abc", MILLIS);
      script(Script.WAITS, entry, context.node(), "a", MILLIS);
    }

    /** Completes once all is answered. Fails if an answer says nothing about forms. */
    CompletableFuture<Void> start() {
      control.flush();
      return Futures.all(sent)
          .handle(
              (unused, failure) -> {
                for (Request request : sent) {
                  Fault fault = request.fault();
                  if (fault != null && !fault.isTurnedDown()) {
                    throw fault;
                  }
                }
                return null;
              });
    }

    /** The first refusal for which there is no other form. An eviction's says the most. */
    @Nullable Fault refusal() {
      return Stream.concat(evictions.stream(), sent.stream())
          .filter(request -> !request.equals(mergedRead) && !request.equals(slidingRead))
          .map(Request::fault)
          .filter(fault -> fault != null && fault.isRefusal())
          .findFirst()
          .orElse(null);
    }

    @Nullable String flaw() {
      Fault refusal = refusal();
      if (refusal != null) {
        return refusal.describe();
      }
      if (!leftOver.stream().allMatch(ttl -> Objects.equals(ttl.join(), -2L))) {
        return "one script does not delete keys of several slots";
      }
      boolean heardAll = echoes.stream().allMatch(echo -> echo.heard().isDone());
      return heardAll ? null : "what a script publishes is not heard";
    }

    Dialect dialect(boolean echoesByPing) {
      boolean mergesReads =
          mergedRead != null
              && mergedRead.fault() == null
              && mergedRead.join() instanceof List<?> values
              && values.size() == keys.size()
              && values.stream().allMatch(Objects::nonNull);
      return new Dialect(
          wording.confined(),
          mergesReads,
          mergesScripts(),
          slidingRead.fault() != null,
          echoesByPing);
    }

    private boolean mergesScripts() {
      return !inCluster && !wording.confined();
    }

    private String channel() {
      return subscription.echoChannel;
    }

    private Request command(CommandType type, Object... arguments) {
      return send(Request.command("", type, arguments));
    }

    private Request script(Script script, List<String> keys, Object... arguments) {
      return send(Request.script("", script, keys, arguments));
    }

    Request send(Request request) {
      request.dialect = wording;
      request.whole = true;
      sent.add(request.asProbe());
      control.add(request);
      return request;
    }
  }
}
