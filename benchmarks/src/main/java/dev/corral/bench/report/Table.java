package dev.corral.bench.report;

/** A Markdown table. */
public final class Table {
  private final StringBuilder text = new StringBuilder();

  public Table(String... headings) {
    row(headings);
    text.append("|---".repeat(headings.length)).append("|\n");
  }

  public void row(String... cells) {
    text.append("| ").append(String.join(" | ", cells)).append(" |\n");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
