package dev.corral.engine.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.corral.engine.internal.store.Store;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.ByteArrayOutput;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.output.IntegerOutput;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.output.ValueListOutput;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisCommand;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One command connection. Requests that are waiting together go out in one write, as a {@link
 * Batch}. Silence for a whole timeout fails the whole connection. Any byte that arrives ends a
 * silence.
 */
final class CommandConnection {
  private static final ByteArrayCodec BYTES = ByteArrayCodec.INSTANCE;

  // The rest wait here, so that a burst is not mistaken for a server that has stopped answering.
  private static final int MOST_IN_FLIGHT = 1024;

  private static final int MOST_REPEATS = 5;

  /** Hears of what goes wrong. */
  interface Owner {
    void failed(Fault fault);

    /** Redis answered the request with an error. The owner completes it. */
    void refused(Request request, Fault fault);

    /** The last moment for which other connections excuse this one's silence, or zero. */
    long excusedAt(CommandConnection silent);
  }

  private final StatefulRedisConnection<byte[], byte[]> connection;
  private final Pulse pulse;
  private final RedisContext context;
  private final Owner owner;
  private final Deque<Request> waiting = new ArrayDeque<>();
  private final Queue<Batch> sent = new ArrayDeque<>();
  private final Set<Script.Wording> loaded = new HashSet<>();
  private final Uplink uplink = new Uplink();
  private final SilenceWatch watch;
  private Dialect dialect = Dialect.ORDINARY;
  private int inFlight;
  private boolean closed;
  private long harmfulUntil;

  CommandConnection(
      StatefulRedisConnection<byte[], byte[]> connection,
      Pulse pulse,
      RedisContext context,
      Owner owner) {
    this.connection = connection;
    this.context = context;
    this.owner = owner;
    this.pulse = pulse;
    watch =
        new SilenceWatch(
            context,
            context.timeout(),
            () ->
                sent.isEmpty() ? SilenceWatch.IDLE : Math.max(silentSince(), owner.excusedAt(this)),
            () -> owner.failed(Fault.silence("reply", context.timeout())));
  }

  void speak(Dialect chosen) {
    dialect = chosen;
  }

  boolean isClosed() {
    return closed;
  }

  boolean isIdle() {
    return sent.isEmpty() && waiting.isEmpty();
  }

  /** When a byte last arrived. */
  long heardAt() {
    return pulse.lastAt();
  }

  /** Until when large requests on their way to Redis can explain its silence, or zero. */
  long uploadingUntil() {
    long longest = uplink.longestSilence();
    return longest == 0 || sent.isEmpty() ? 0 : silentSince() + longest;
  }

  /** Queues a request for the next {@link #flush}. */
  void add(Request request) {
    if (closed) {
      request.completeExceptionally(Fault.DOWN);
    } else {
      waiting.add(request);
    }
  }

  Request send(Request request) {
    add(request);
    flush();
    return request;
  }

  /** Sends a request before those that are waiting. */
  Request sendFirst(Request request) {
    if (closed) {
      request.completeExceptionally(Fault.DOWN);
    } else {
      waiting.addFirst(request);
      flush();
    }
    return request;
  }

  void flush() {
    while (!closed && !waiting.isEmpty() && inFlight < MOST_IN_FLIGHT && !uplink.isFull()) {
      context.client().guard.run(this::sendBatch, owner::failed);
    }
  }

  /**
   * Fails what is unanswered, and returns the moment until which some of it may yet take effect.
   */
  long close() {
    if (!closed) {
      closed = true;
      connection.closeAsync();
      List<Request> unanswered = new ArrayList<>();
      sent.forEach(batch -> unanswered.addAll(batch.requests));
      for (Request request : unanswered) {
        harmfulUntil = Math.max(harmfulUntil, request.isDone() ? 0 : request.harmfulUntil);
      }
      unanswered.addAll(waiting);
      sent.clear();
      waiting.clear();
      unanswered.forEach(request -> request.completeExceptionally(Fault.DOWN));
    }
    return harmfulUntil;
  }

  private void sendBatch() {
    Batch batch = new Batch(dialect, context.time().real());
    // First, so that closing answers its requests if anything below throws.
    sent.add(batch);
    List<RedisCommand<byte[], byte[], ?>> commands = new ArrayList<>();
    while (!batch.isFull() && !waiting.isEmpty() && !uplink.isFull()) {
      Request request = waiting.remove();
      if (batch.add(request)) {
        if (request.asking) {
          commands.add(new Command<>(CommandType.ASKING, new ByteArrayOutput<>(BYTES)));
        }
        commands.add(single(request, List.of(request)));
      }
    }
    batch
        .scripts()
        .forEach(
            (merged, parts) -> {
              Request request = parts.size() == 1 ? parts.get(0) : merged.of(parts, this::sendSoon);
              commands.add(single(request, List.of(request)));
            });
    Collection<List<Request>> reads = batch.reads();
    if (dialect.mergesReads() && reads.size() > 1) {
      commands.add(mergedReads(reads));
    } else {
      reads.forEach(same -> commands.add(single(same.get(0), same)));
    }
    batch.last().forEach(request -> commands.add(single(request, List.of(request))));
    inFlight += batch.weight();
    ((AsyncCommand<?, ?, ?>) commands.get(commands.size() - 1))
        .whenComplete((reply, failure) -> answered(batch));
    watch.start();
    try {
      connection.dispatch(commands);
    } catch (RuntimeException e) {
      owner.failed(Fault.of(e));
    }
  }

  private AsyncCommand<byte[], byte[], ?> single(Request request, List<Request> askers) {
    CommandArgs<byte[], byte[]> args = new CommandArgs<>(BYTES);
    CommandType type = request.command;
    List<?> arguments = request.arguments;
    if (request.script != null) {
      Script.Wording wording = requireNonNullElse(request.dialect, dialect).wording(request.script);
      request.wording = wording;
      // EVAL loads the script too, which spares the need for SCRIPT LOAD.
      type = request.whole || loaded.add(wording) ? CommandType.EVAL : CommandType.EVALSHA;
      args.add(type == CommandType.EVAL ? wording.source : wording.sha);
      arguments = wording.framed ? request.framedArguments(context) : arguments;
    }
    long upload = uplink.sent(request.bytes);
    for (Object argument : arguments) {
      args.add(bytes(argument instanceof Request.Deadline due ? fix(due, request) : argument));
    }
    CommandOutput<byte[], byte[], ?> output =
        switch (request.command) {
          case GET, GETEX, SET, PING -> new ByteArrayOutput<>(BYTES);
          case MGET, PUBSUB -> new ValueListOutput<>(BYTES);
          case EVALSHA -> new NestedMultiOutput<>(BYTES);
          default -> new IntegerOutput<>(BYTES);
        };
    var command = new AsyncCommand<>(new Command<>(type, output, args));
    command.whenComplete(
        (reply, failure) -> {
          arrived(request);
          if (failure != null || request.wording == null) {
            settle(askers, reply, failure);
          } else {
            context
                .client()
                .guard
                .run(() -> ran(request, (List<?>) reply, upload), request::completeExceptionally);
          }
        });
    return command;
  }

  private void ran(Request request, List<?> reply, long upload) {
    int end = request.isFramed() ? reply.size() - 2 : reply.size();
    List<?> own = end == reply.size() ? reply : reply.subList(0, end);
    if (deservesMoreTime(request, own, upload)) {
      sendSoon(request);
    } else if (end == reply.size() || bytes(reply.get(end)).length == 0) {
      request.complete(own);
    } else {
      // Only now: behind a proxy, a message sent with its script could be heard before that ran.
      Request news = Request.command("", CommandType.PUBLISH, reply.get(end), reply.get(end + 1));
      news.probe = request.probe;
      news.whenComplete(
          (receivers, failure) -> {
            if (failure == null) {
              request.complete(own);
            } else {
              request.completeExceptionally(failure);
            }
          });
      sendSoon(news);
    }
  }

  private long fix(Request.Deadline deadline, Request request) {
    request.harmfulUntil =
        request.sentAt + context.timeout().toNanos() + uplink.allowance(request.sentAt);
    return deadline.clock().toServer(request.harmfulUntil);
  }

  private void arrived(Request request) {
    if (context.client().loop.inEventLoop()) {
      uplink.answered(request.bytes);
      if (request.bytes >= Request.LARGE && !waiting.isEmpty()) {
        context.client().execute(this::flush);
      }
    }
  }

  /** Whether it is a put that missed its deadline on a slow link, and would overtake no write. */
  private boolean deservesMoreTime(Request request, List<?> reply, long upload) {
    if (closed || request.script != Script.PUT || !reply.isEmpty()) {
      return false;
    }
    long now = context.time().real();
    Object key = request.arguments.get(1);
    return uplink.wasSlow(upload, now - request.sentAt, now)
        && request.redirects++ < MOST_REPEATS
        && sent.stream()
            .flatMap(batch -> batch.requests.stream())
            .filter(other -> !other.equals(request) && !other.isDone() && other.script != null)
            .noneMatch(other -> other.arguments.contains(key));
  }

  private void sendSoon(Request request) {
    if (closed) {
      request.completeExceptionally(Fault.DOWN);
    } else {
      waiting.addFirst(request);
      context.client().execute(this::flush);
    }
  }

  private AsyncCommand<byte[], byte[], ?> mergedReads(Collection<List<Request>> reads) {
    CommandArgs<byte[], byte[]> args = new CommandArgs<>(BYTES);
    reads.forEach(same -> args.add(bytes(same.get(0).arguments.get(0))));
    var command =
        new AsyncCommand<>(new Command<>(CommandType.MGET, new ValueListOutput<>(BYTES), args));
    command.whenComplete(
        (values, failure) -> {
          int at = 0;
          for (List<Request> same : reads) {
            settle(same, failure == null ? values.get(at++) : null, failure);
          }
        });
    return command;
  }

  private void settle(List<Request> askers, @Nullable Object reply, @Nullable Throwable failure) {
    if (failure == null) {
      askers.forEach(request -> request.complete(reply));
      return;
    }
    // A connection that fails may report it from any thread.
    RedisConnector client = context.client();
    Consumer<Request> refuse =
        request ->
            client.guard.run(
                () -> refused(request, Fault.of(failure)), request::completeExceptionally);
    client.execute(() -> askers.forEach(refuse));
  }

  private void refused(Request request, Fault fault) {
    if (fault.isOutage()) {
      owner.failed(fault);
      request.completeExceptionally(fault);
    } else if (fault.is("NOSCRIPT") && request.redirects++ < MOST_REPEATS) {
      // It now runs behind later commands. All but invalidations, which go whole, can bear that.
      request.whole = true;
      sendFirst(request);
    } else if (fault.is("WRONGTYPE") && request.script == null) {
      // Not a string, so a foreign entry. The scripts replace it like any other.
      request.complete(Store.NO_ENTRY);
    } else {
      owner.refused(request, fault.isTurnedDown() ? fault.during(request.culprit(fault)) : fault);
    }
  }

  private void answered(Batch batch) {
    if (!context.client().loop.inEventLoop() || closed || sent.peek() != batch) {
      return;
    }
    sent.remove();
    inFlight -= batch.weight();
    context
        .client()
        .guard
        .run(() -> context.latency().accept(context.time().real() - batch.sentAt));
    if (!waiting.isEmpty()) {
      context.client().execute(this::flush);
    }
  }

  private long silentSince() {
    return Math.max(sent.element().sentAt, pulse.lastAt());
  }

  private static byte[] bytes(Object argument) {
    if (argument instanceof byte[] bytes) {
      return bytes;
    }
    return argument instanceof Request.Deferred late
        ? late.bytes()
        : argument.toString().getBytes(UTF_8);
  }
}
