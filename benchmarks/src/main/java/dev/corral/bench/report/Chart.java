package dev.corral.bench.report;

import java.util.List;
import java.util.Locale;

/** Draws ratios as SVG bars, each with a mark at its target. */
public final class Chart {
  private static final int LEFT = 450;
  private static final int TOP = 56;
  private static final int ROW = 26;
  private static final int PIXELS_PER_UNIT = 110;
  private static final int LONGEST = 3;

  private Chart() {}

  public static String svg(List<Ratio> ratios) {
    int bottom = TOP + ROW * ratios.size();
    var svg =
        new StringBuilder(
            """
        <svg xmlns="http://www.w3.org/2000/svg" width="1000" height="%s" font-family="sans-serif" font-size="12" fill="#222">
        <rect width="100%%" height="100%%" fill="#fff"/>
        <text x="12" y="22" font-size="15" font-weight="bold">Corral as a multiple of each baseline</text>
        <text x="12" y="40">The black mark is the target. Bars stop at %s.</text>
        """
                .formatted(bottom + 28, LONGEST));
    for (int tick = 0; tick <= LONGEST; tick++) {
      svg.append("<path d=\"M%s %sV%s\" stroke=\"#ccc\"/>\n".formatted(x(tick), TOP, bottom));
      svg.append(text(x(tick), bottom + 16, "middle", String.valueOf(tick)));
    }
    int y = TOP;
    for (Ratio ratio : ratios) {
      String figures =
          String.format(
              Locale.ROOT,
              "%.2f, target %s: %s",
              ratio.value(),
              ratio.target().text(),
              ratio.isMet() ? "met" : "missed");
      svg.append(text(LEFT - 10, y + 17, "end", ratio.label()))
          .append(
              "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"16\" fill=\"%s\"/>\n"
                  .formatted(
                      LEFT, y + 5, x(ratio.value()) - LEFT, ratio.isMet() ? "#3b7dbf" : "#e08a2e"))
          .append(
              "<path d=\"M%s %sv22\" stroke=\"#000\" stroke-width=\"2\"/>\n"
                  .formatted(x(ratio.target().bound()), y + 2))
          .append(text(x(LONGEST) + 10, y + 17, "start", figures));
      y += ROW;
    }
    return svg.append("</svg>\n").toString();
  }

  private static long x(double ratio) {
    return LEFT + Math.round(Math.min(ratio, LONGEST) * PIXELS_PER_UNIT);
  }

  private static String text(long x, int y, String anchor, String words) {
    return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>\n"
        .formatted(x, y, anchor, words.replace("&", "&amp;").replace("<", "&lt;"));
  }
}
