package dev.corral.engine.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One subscribed connection. Besides the namespace's channel it listens on one of its own, where an
 * <em>echo</em> published over another connection shows that all before it has been heard. So does
 * the reply to a {@code PING}, if Redis itself answers it and the connection is known to lead
 * there.
 */
final class Subscription {
  // Messages can explain only so much delay: the echo may have gone to another server.
  private static final int MOST_LIMITS = 20;

  private final SubscriberConnection connection;
  private final Pulse pulse;
  private final RedisContext context;
  private final Map<String, CompletableFuture<Void>> expected = new HashMap<>();
  private long serial;
  private boolean catchingUp;
  private @Nullable CompletableFuture<Boolean> nextCatchUp;
  private @Nullable Trailer trailer;

  /** Until those echoes are heard, or the heartbeat gives up, nobody waits for another. */
  private int overdue;

  final String echoChannel;
  final RollCall rollCall;

  /** A payload to publish on the echo channel, and the future of its return. */
  record Echo(String payload, CompletableFuture<Void> heard) {
    /** The same echo, which counts as heard only with that other one. */
    Echo and(CompletableFuture<?> other) {
      return new Echo(payload, CompletableFuture.allOf(heard, other));
    }
  }

  /** An echo behind other requests, and whether it came back in time. */
  record Trailer(Request published, CompletableFuture<Boolean> heard) {}

  Subscription(
      SubscriberConnection connection,
      Pulse pulse,
      RedisContext context,
      Consumer<byte[]> messages) {
    this.connection = connection;
    this.context = context;
    this.pulse = pulse;
    String id = FirstReleaseNodes.newSubscriber();
    echoChannel = context.channelOf(id);
    rollCall = new RollCall(context, id);
    byte[] own = echoChannel.getBytes(UTF_8);
    connection.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(byte[] channel, byte[] message) {
            if (!Arrays.equals(channel, own)) {
              messages.accept(message);
              rollCall.heard(message);
              return;
            }
            CompletableFuture<Void> heard = expected.remove(Request.text(message));
            if (heard != null) {
              heard.complete(null);
            } else {
              rollCall.answered(Request.text(message));
            }
          }
        });
  }

  /** Both channels in one command, so that an ACL cannot allow the echo and deny the other. */
  CompletableFuture<Void> subscribe() {
    return context
        .client()
        .within(
            context.client().patience(),
            "reply to SUBSCRIBE",
            connection
                .async()
                .subscribe(context.channel().getBytes(UTF_8), echoChannel.getBytes(UTF_8)));
  }

  Echo expectEcho() {
    Echo echo = new Echo(Long.toString(++serial), new CompletableFuture<>());
    expected.put(echo.payload(), echo.heard());
    return echo;
  }

  void forget(Echo echo) {
    expected.remove(echo.payload());
  }

  /** Publishes an echo over that connection. Completes when it has been heard. */
  CompletableFuture<Void> echo(CommandConnection wire) {
    Echo echo = expectEcho();
    return publish(echo, wire).thenCompose(receivers -> echo.heard());
  }

  /** An echo that nobody publishes. */
  Echo ping() {
    Echo echo = expectEcho();
    connection
        .async()
        .ping()
        .whenCompleteAsync(
            (pong, failure) -> {
              forget(echo);
              if (failure == null) {
                echo.heard().complete(null);
              } else {
                echo.heard().completeExceptionally(failure);
              }
            },
            context.client().loop);
    return echo;
  }

  Request publishing(Echo echo) {
    return Request.command("", CommandType.PUBLISH, echoChannel, echo.payload()).asProbe();
  }

  /** Limits the wait for an echo. Messages that are still arriving ahead of it are no silence. */
  <T> CompletableFuture<T> await(
      Duration limit, String what, CompletableFuture<T> echo, BooleanSupplier published) {
    long latest = context.time().real() + MOST_LIMITS * limit.toNanos();
    return SilenceWatch.over(
        context,
        limit,
        what,
        () -> published.getAsBoolean() ? Math.min(latest, pulse.lastAt()) : 0,
        echo);
  }

  /** True once an echo sent after this call is back. Callers that wait together share one. */
  CompletableFuture<Boolean> catchUp(CommandConnection wire, Dialect dialect) {
    CompletableFuture<Boolean> shared = overdue > 0 ? completedFuture(false) : nextCatchUp;
    if (shared == null) {
      shared = new CompletableFuture<>();
      nextCatchUp = shared;
      sendCatchUp(wire, dialect);
    }
    return shared;
  }

  /** The echo that ends the connection's next write, or null if an earlier one is overdue. */
  @Nullable Trailer trail(CommandConnection wire) {
    if (overdue > 0) {
      return null;
    }
    if (trailer == null || trailer.published().sentAt != 0 || trailer.published().isDone()) {
      Echo echo = expectEcho();
      Request published = publishing(echo).last();
      CompletableFuture<Boolean> heard =
          published
              .thenCompose(receivers -> isInTime(echo.heard(), () -> true))
              .exceptionally(
                  unpublished -> {
                    forget(echo);
                    return false;
                  });
      trailer = new Trailer(published, heard);
      wire.add(published);
    }
    return trailer;
  }

  void close() {
    connection.closeAsync();
    forgetEchoes();
  }

  void forgetEchoes() {
    List<CompletableFuture<Void>> unheard = List.copyOf(expected.values());
    expected.clear();
    unheard.forEach(heard -> heard.completeExceptionally(Fault.DOWN));
  }

  private Request publish(Echo echo, CommandConnection wire) {
    return wire.sendFirst(publishing(echo));
  }

  private void sendCatchUp(CommandConnection wire, Dialect dialect) {
    CompletableFuture<Boolean> waiters = nextCatchUp;
    if (catchingUp || waiters == null) {
      return;
    }
    catchingUp = true;
    nextCatchUp = null;
    Echo echo = dialect.echoesByPing() ? ping() : expectEcho();
    CompletableFuture<?> published =
        dialect.echoesByPing() ? completedFuture(0) : publish(echo, wire);
    isInTime(published.thenCompose(receivers -> echo.heard()), published::isDone)
        .thenAccept(
            heard -> {
              waiters.complete(heard);
              catchingUp = false;
              CompletableFuture<Boolean> next = nextCatchUp;
              if (heard) {
                sendCatchUp(wire, dialect);
              } else if (next != null) {
                nextCatchUp = null;
                next.complete(false);
              }
            });
  }

  private CompletableFuture<Boolean> isInTime(
      CompletableFuture<Void> echo, BooleanSupplier published) {
    if (echo.isDone()) {
      return completedFuture(!echo.isCompletedExceptionally());
    }
    return await(context.timeout(), "echo", echo, published)
        .handle(
            (unused, failure) -> {
              if (failure != null) {
                overdue++;
                echo.whenComplete((late, lost) -> overdue--);
              }
              return failure == null;
            });
  }
}
