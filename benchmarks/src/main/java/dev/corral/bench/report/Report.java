package dev.corral.bench.report;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one benchmark found. If it did not measure what it says, a check fails, and the report then
 * gives no verdict and no bar.
 */
public final class Report {
  private final List<Supplier<String>> blocks = new ArrayList<>();
  private final List<Ratio> ratios = new ArrayList<>();
  private final Set<String> failures = new LinkedHashSet<>();

  /** Starts a table of figures in one unit. */
  public Figures figures(String title, String unit) {
    var figures = new Figures(title, unit);
    blocks.add(figures::markdown);
    return figures;
  }

  /** Adds a paragraph, or a table of another shape. */
  public void say(Object markdown) {
    blocks.add(() -> markdown.toString().strip() + "\n");
  }

  /** States a target that is no ratio, and whether it was met. */
  public void judge(String target, boolean met) {
    blocks.add(() -> "Target: " + target + ": " + verdict(met) + ".\n");
  }

  public void check(boolean holds, String otherwise) {
    if (!holds) {
      failures.add(otherwise);
    }
  }

  public boolean isValid() {
    return failures.isEmpty();
  }

  public List<Ratio> ratios() {
    return isValid() ? List.copyOf(ratios) : List.of();
  }

  public String markdown() {
    return Stream.concat(
            blocks.stream().map(Supplier::get),
            failures.stream().map(failure -> "**Check failed:** " + failure + ".\n"))
        .collect(Collectors.joining("\n"));
  }

  private String verdict(boolean met) {
    return !isValid() ? "invalid" : met ? "met" : "**missed**";
  }

  /** Medians with their spread, each beside its ratio to a baseline. */
  public final class Figures {
    private final String title;
    private final String unit;
    private final List<Consumer<Table>> rows = new ArrayList<>();

    private boolean timed;

    private Figures(String title, String unit) {
      this.title = title;
      this.unit = unit;
    }

    /** Adds a row. It has no ratio without a baseline, and no verdict without a target. */
    public void row(
        String name,
        Sample sample,
        @Nullable Sample baseline,
        @Nullable Target target,
        String note) {
      add(name, sample, List.of(), baseline, target, note);
    }

    /** Adds a row with its calls' 99th percentile. All of a table's rows have one, or none. */
    public void row(
        String name,
        Sample sample,
        double p99Millis,
        @Nullable Sample baseline,
        @Nullable Target target,
        String note) {
      timed = true;
      add(name, sample, List.of(Sample.text(p99Millis)), baseline, target, note);
    }

    private void add(
        String name,
        Sample sample,
        List<String> p99,
        @Nullable Sample baseline,
        @Nullable Target target,
        String note) {
      double value = baseline == null ? 0 : sample.median() / baseline.median();
      Ratio ratio =
          baseline == null || target == null
              ? null
              : new Ratio(title + ": " + name.replace("`", ""), value, target);
      if (ratio != null) {
        ratios.add(ratio);
      }
      rows.add(
          table ->
              table.row(
                  cells(
                      List.of(name, Sample.text(sample.median()), sample.spread()),
                      p99,
                      baseline == null ? "" : String.format(Locale.ROOT, "%.2f", value),
                      target == null ? "" : target.text(),
                      ratio == null ? "" : verdict(ratio.isMet()),
                      note)));
    }

    private static String[] cells(List<String> first, List<String> p99, String... rest) {
      return Stream.of(first, p99, List.of(rest)).flatMap(List::stream).toArray(String[]::new);
    }

    private String markdown() {
      var table =
          new Table(
              cells(
                  List.of(title, "Median, " + unit, "Range (runs)"),
                  timed ? List.of("p99, ms") : List.of(),
                  "Ratio",
                  "Target",
                  "Result",
                  "Seen"));
      rows.forEach(row -> row.accept(table));
      return table.toString();
    }
  }
}
