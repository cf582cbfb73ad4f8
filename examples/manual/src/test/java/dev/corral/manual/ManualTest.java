package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps every page's Java and links true. */
class ManualTest {
  private static final Pattern GAP = Pattern.compile("\n// \\.\\.\\.(?=\n)");
  private static List<String> sources;

  @BeforeAll
  static void readSources() throws IOException {
    sources =
        files(".java").stream()
            .filter(file -> Page.ROOT.relativize(file).toString().matches(".*src.\\w+.java.*"))
            .map(file -> unindented(Page.contentOf(file)))
            .toList();
  }

  static List<Page> pages() throws IOException {
    return files(".md").stream().map(Page::read).toList();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void javaBlocksAreExcerptsOfCompiledSource(Page page) {
    assertThat(
            page.javaBlocks().stream()
                .filter(block -> sources.stream().noneMatch(source -> isExcerpt(block, source))))
        .as(
            "Java blocks of %s that are in no source file. Copy whole lines from one file, in"
                + " order, with a line '// ...' for each gap",
            page)
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void relativeLinksResolve(Page page) {
    assertThat(brokenLinks(page)).as("Links of %s to no file or heading", page).isEmpty();
  }

  @Test
  void anExcerptIsWholeLinesInOrderWithItsGapsMarked() {
    String source = unindented("a();\n  b();\n\n  c();\n");

    assertThat(List.of("a();\nb();\nc();", "    b();", "a();\n// ...\nc();", "// ...\nc();"))
        .allMatch(block -> isExcerpt(block, source));
    assertThat(List.of("a();\nc();", "c();\n// ...\na();", "b(", "a();\n// ...\na();"))
        .noneMatch(block -> isExcerpt(block, source));
  }

  @Test
  void aLinkNeedsItsFileAndItsHeading() {
    Page page =
        Page.parse(
            Page.ROOT.resolve("docs/imagined.md"),
            """
            # The `corral.*` keys, 穿透
            [1](#the-corral-keys-穿透) [2](../pom.xml) [3](tutorial.md#tutorial) [4](mailto:a@b)
            [5](#keys) [6](none.md) [7](tutorial.md#none) ![8](none.png)
            """);

    assertThat(brokenLinks(page))
        .containsExactly("#keys", "none.md", "tutorial.md#none", "none.png");
  }

  private static boolean isExcerpt(String block, String source) {
    int from = 0;
    for (String part : GAP.splitAsStream(unindented(block)).toList()) {
      String lines = part.stripTrailing();
      int found = source.indexOf(lines + "\n", from);
      if (found < 0) {
        return false;
      }
      from = found + lines.length();
    }
    return true;
  }

  /** Without indentation or blank lines, and with a line break at each end. */
  private static String unindented(String code) {
    return code.lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty())
        .collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static List<String> brokenLinks(Page page) {
    return page.links().stream().filter(link -> !resolves(page, URI.create(link))).toList();
  }

  private static boolean resolves(Page page, URI link) {
    if (link.isAbsolute()) {
      return true;
    }
    if (link.getPath().isEmpty()) {
      return page.anchors().contains(link.getFragment());
    }
    Path target = page.file().resolveSibling(link.getPath()).normalize();
    return target.startsWith(Page.ROOT)
        && Files.exists(target)
        && (link.getFragment() == null || Page.read(target).anchors().contains(link.getFragment()));
  }

  private static List<Path> files(String suffix) throws IOException {
    List<Path> found = new ArrayList<>();
    Files.walkFileTree(
        Page.ROOT,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            return !folder.equals(Page.ROOT)
                    && folder.getFileName().toString().matches("target|\\..*")
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (file.toString().endsWith(suffix)) {
              found.add(file);
            }
            return FileVisitResult.CONTINUE;
          }
        });
    return found;
  }
}
