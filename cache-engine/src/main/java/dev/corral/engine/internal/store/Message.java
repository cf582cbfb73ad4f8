package dev.corral.engine.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What nodes tell each other, in format 1: a line {@code 1 <kind> <id>}, then one name a line.
 *
 * @param id the sender, a dash and a serial number
 * @param handover the entry that a fill has added to its message, if any
 */
public record Message(Kind kind, String id, List<String> names, @Nullable Handover handover) {
  /** Ends the id of an eviction that the fleet heard before Redis lost its data. */
  public static final String REPEAT = "r";

  private static final Message UNREADABLE = new Message(Kind.RESET, "", List.of());

  /** What happened to the names. */
  public enum Kind {
    /** These entries or tags are invalid. */
    EVICT,
    /** The lease has ended, and its waiters should look again. */
    RELEASED,
    /** The lease's load stored nothing, so one waiter on each node should load at once. */
    FAILED,
    /** The lease's result could not be shared, so every waiter should load at once. */
    UNCACHEABLE,
    /** Invalidations may have gone unheard, so nothing near can be trusted. */
    RESET
  }

  public Message(Kind kind, String id, List<String> names) {
    this(kind, id, names, null);
  }

  public byte[] toBytes() {
    StringBuilder text = new StringBuilder("1 ").append(kind.name()).append(' ').append(id);
    names.forEach(name -> text.append('\n').append(name));
    return text.toString().getBytes(UTF_8);
  }

  /** Whatever cannot be read might have been an invalidation, and so is a reset. */
  public static Message parse(byte[] bytes) {
    List<String> lines = Arrays.asList(new String(bytes, UTF_8).split("\n", -1));
    String[] head = lines.get(0).split(" ", -1);
    List<String> names = lines.subList(1, lines.size());
    if (head.length == 3 && head[0].equals("1") && names.stream().allMatch(Names::isWellFormed)) {
      for (Kind kind : Kind.values()) {
        if (kind.name().equals(head[1])) {
          return kind == Kind.RELEASED
                  && names.size() == 2
                  && names.get(1).startsWith(Handover.NAME)
              ? new Message(kind, head[2], names.subList(0, 1), Handover.parse(bytes))
              : new Message(kind, head[2], names);
        }
      }
    }
    return UNREADABLE;
  }
}
