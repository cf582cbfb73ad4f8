package dev.corral.checker;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** The run's recent faults and its violations, each with the shortest history that shows it. */
final class History {
  private static final int EVENTS_KEPT = 200;
  private static final int VIOLATIONS_KEPT = 3;
  private static final long LEAD_IN_NANOS = 1_500_000_000;

  record Event(long at, String text) {}

  private final long startedAt = System.nanoTime();
  private final Deque<Event> events = new ArrayDeque<>();
  private final List<String> histories = new ArrayList<>();
  private final AtomicLong violations = new AtomicLong();

  synchronized void note(String text) {
    if (events.size() == EVENTS_KEPT) {
      events.remove();
    }
    events.add(new Event(System.nanoTime(), "~ " + text));
  }

  /** Records the calls that break a promise, with the faults from shortly before them on. */
  synchronized void violation(String promise, List<Event> calls) {
    if (histories.size() < VIOLATIONS_KEPT) {
      long from = calls.stream().mapToLong(Event::at).min().orElseThrow() - LEAD_IN_NANOS;
      List<Event> history = new ArrayList<>(calls);
      events.stream().filter(event -> event.at() >= from).forEach(history::add);
      history.sort(comparingLong(Event::at));
      histories.add(
          history.stream()
              .map(this::line)
              .collect(joining("\n", "VIOLATION " + promise + "\n", "")));
    }
    violations.incrementAndGet();
  }

  void violation(String promise, String what) {
    violation(promise, List.of(new Event(System.nanoTime(), what)));
  }

  private String line(Event event) {
    return String.format(Locale.ROOT, "%12.4f s  %s", (event.at() - startedAt) / 1e9, event.text());
  }

  long violations() {
    return violations.get();
  }

  synchronized List<String> histories() {
    return List.copyOf(histories);
  }
}
