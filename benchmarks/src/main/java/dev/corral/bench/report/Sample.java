package dev.corral.bench.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;

/** Repeated measurements of one figure. */
public final class Sample {
  private final List<Double> sorted = new ArrayList<>();

  public static Sample of(double... values) {
    var sample = new Sample();
    Arrays.stream(values).forEach(sample::add);
    return sample;
  }

  public void add(double value) {
    sorted.add(value);
    Collections.sort(sorted);
  }

  public double median() {
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  public double min() {
    return sorted.get(0);
  }

  public double max() {
    return sorted.get(sorted.size() - 1);
  }

  public Sample map(DoubleUnaryOperator function) {
    return of(sorted.stream().mapToDouble(function::applyAsDouble).toArray());
  }

  /** The least and the greatest, and how many there are. */
  String spread() {
    return sorted.size() == 1
        ? "one run"
        : "%s to %s (%d)".formatted(text(min()), text(max()), sorted.size());
  }

  /** A figure with about as many digits as mean anything. */
  public static String text(double value) {
    boolean whole = Math.abs(value) >= 100 || value == Math.rint(value);
    return String.format(
        Locale.ROOT, whole ? "%,.0f" : Math.abs(value) >= 10 ? "%.1f" : "%.2f", value);
  }
}
