package dev.corral.engine.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.corral.engine.internal.store.ServerClock;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One command and, as a future, its reply: bytes or null, a number, or a script's list. */
final class Request extends CompletableFuture<@Nullable Object> {
  /** In bytes. */
  static final int LARGE = 4096;

  private static final int FRAMED_KEYS = 3;

  /** As an argument: a timeout after the request is sent, on the server's clock. */
  record Deadline(ServerClock clock) {}

  /** As an argument: bytes that are not needed if the request is merged with others. */
  interface Deferred {
    byte[] bytes();
  }

  /** The name that picks the primary. */
  final String name;

  final CommandType command;
  final @Nullable Script script;

  /** Bytes, strings and numbers. For a script they begin with the number of keys. */
  final List<?> arguments;

  /** Roughly how many bytes it sends. */
  final long bytes;

  /** The bytes that its caller may be holding, to send next. */
  long followedBy;

  /** It goes over the control connection, and so may overtake any other. */
  boolean urgent;

  /** It tests the link, which reports a refusal as an outage. */
  boolean probe;

  /** Its script goes in full, so that it cannot meet {@code NOSCRIPT} and run out of its turn. */
  boolean whole;

  /** It goes behind all the others in its write. */
  boolean last;

  /** The dialect to send it in, if not its connection's. */
  @Nullable Dialect dialect;

  /** The script that it may share with others, and so run behind requests that came after it. */
  @Nullable MergedScript mergesInto;

  /** How its script was last sent. */
  Script.@Nullable Wording wording;

  /** The key that an invalidation leaves behind to show that it ran: see {@link Marks}. */
  @Nullable String receipt;

  /** When it was last sent, or zero while it is queued. */
  volatile long sentAt;

  /** It is refused while an invalidation of one of these names is pending. */
  List<String> guarded = List.of();

  /** Until when it might take effect even though its connection has failed. */
  long harmfulUntil;

  boolean asking;
  int redirects;

  private Request(String name, CommandType command, @Nullable Script script, List<?> arguments) {
    this.name = name;
    this.command = command;
    this.script = script;
    this.arguments = arguments;
    long sum = 0;
    for (Object argument : arguments) {
      if (argument instanceof byte[] raw) {
        sum += raw.length;
      } else if (argument instanceof String text) {
        sum += text.length();
      }
    }
    bytes = sum;
  }

  static Request command(String name, CommandType command, Object... arguments) {
    return new Request(name, command, null, List.of(arguments));
  }

  static Request script(String name, Script script, List<?> keys, Object... arguments) {
    List<Object> all = new ArrayList<>(1 + keys.size() + arguments.length);
    all.add(keys.size());
    all.addAll(keys);
    Collections.addAll(all, arguments);
    return new Request(name, CommandType.EVALSHA, script, all);
  }

  Request mergingInto(MergedScript merged) {
    mergesInto = bytes < LARGE ? merged : null;
    return this;
  }

  Request guard() {
    guarded = List.of(name);
    return this;
  }

  Request asProbe() {
    probe = true;
    return this;
  }

  /** Later commands count on coming after it. */
  Request inTurn() {
    whole = true;
    return this;
  }

  Request last() {
    last = true;
    return this;
  }

  Request urgently() {
    urgent = true;
    return this;
  }

  /** How many plain requests it counts as. A key in an MGET costs less than a call of its own. */
  int weight() {
    return command == CommandType.MGET ? 1 + arguments.size() / 8 : 1;
  }

  boolean isFramed() {
    return wording != null && wording.framed;
  }

  /** The arguments for {@code confined.lua}, which wants a key of its own in the script's slot. */
  List<?> framedArguments(RedisContext context) {
    int keys = (Integer) arguments.get(0);
    String first = arguments.get(1).toString();
    String spare = context.spareKeyBeside(first);
    receipt = spare;
    List<Object> all = new ArrayList<>(arguments);
    all.set(0, FRAMED_KEYS);
    all.addAll(1 + keys, Collections.nCopies(FRAMED_KEYS - keys, spare));
    return all;
  }

  /** The command to blame for a refusal, without its arguments. */
  String culprit(Fault fault) {
    return wording == null ? command.name() : wording.culprit(fault.describe());
  }

  /** Why it has failed, if it has. */
  @Nullable Fault fault() {
    return isCompletedExceptionally() ? handle((reply, failure) -> Fault.of(failure)).join() : null;
  }

  /** The reply of a script. */
  CompletableFuture<List<?>> list() {
    return thenApply(reply -> (List<?>) reply);
  }

  /** Whether a script's reply begins with 1. */
  static boolean isYes(@Nullable Object reply) {
    return reply instanceof List<?> items && (Long) items.get(0) == 1;
  }

  /** A number in a reply. Servers differ in whether they send it as text. */
  static long number(Object reply) {
    return reply instanceof Long number ? number : Long.parseLong(text(reply));
  }

  static String text(Object bytes) {
    return new String((byte[]) bytes, UTF_8);
  }
}
