package dev.corral.engine.internal.store;

import org.jspecify.annotations.Nullable;

/** What a lease's waiters hear: how its load ended, and perhaps the entry that it stored. */
public record LeaseEnd(Message.Kind how, @Nullable Handover handover) {
  /** Says only that there is no more need to wait. */
  public static final LeaseEnd LOOK_AGAIN = new LeaseEnd(Message.Kind.RELEASED, null);
}
