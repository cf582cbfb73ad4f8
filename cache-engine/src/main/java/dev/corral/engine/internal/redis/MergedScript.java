package dev.corral.engine.internal.redis;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * One script for several requests. A call from Lua costs Redis more than the command that it runs,
 * so the script makes few, and handles only the plain case. It leaves the rest to their own script.
 */
@SuppressWarnings("ImmutableEnumChecker") // Script is.
enum MergedScript {
  // In this order, so that a request for a lease sees the entry that an earlier load has stored.
  FILLS(Script.FILL_ALL, 3),
  LEASES(Script.ACQUIRE_ALL, 2);

  // A request's arguments begin with the number of keys, its entry's and its lease's.
  private static final int ENTRY = 1;
  private static final int LEASE = 2;
  private static final List<Long> DONE = List.of(1L);

  private final Script script;
  private final int arguments;

  /** It takes so many of the first arguments that the requests' own script does. */
  MergedScript(Script script, int arguments) {
    this.script = script;
    this.arguments = arguments;
  }

  /** The request for them all. Those that it does not settle are given to {@code alone}. */
  Request of(List<Request> parts, Consumer<Request> alone) {
    List<Object> keys = new ArrayList<>(2 * parts.size());
    List<Object> rest = new ArrayList<>(arguments * parts.size());
    for (Request part : parts) {
      keys.add(part.arguments.get(ENTRY));
      for (int i = 1; i <= arguments; i++) {
        rest.add(part.arguments.get(LEASE + i));
      }
    }
    parts.forEach(part -> keys.add(part.arguments.get(LEASE)));
    Request merged = Request.script("", script, keys, rest.toArray());
    merged.whenComplete(
        (left, failure) -> {
          for (int i = 0; i < parts.size(); i++) {
            Request part = parts.get(i);
            if (left instanceof List<?> places && !places.contains(i + 1L)) {
              part.complete(DONE);
            } else if (failure == null || Fault.of(failure).isRefusal()) {
              // One bad key must not fail the others.
              part.mergesInto = null;
              alone.accept(part);
            } else {
              part.completeExceptionally(failure);
            }
          }
        });
    return merged;
  }
}
