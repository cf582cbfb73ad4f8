package dev.corral.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.ext.gfm.tables.TableCell;
import org.commonmark.ext.gfm.tables.TableRow;
import org.commonmark.ext.gfm.tables.TablesExtension;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;
import org.commonmark.parser.Parser;

/** A Markdown file of the project. */
record Page(Path file, Node document) {
  /** Maven runs a module's tests in its folder. */
  static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

  static Page read(Path file) {
    return parse(file, contentOf(file));
  }

  static Page parse(Path file, String markdown) {
    Parser parser = Parser.builder().extensions(List.of(TablesExtension.create())).build();
    return new Page(file, parser.parse(markdown));
  }

  static String contentOf(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> javaBlocks() {
    return under(document, FencedCodeBlock.class)
        .filter(block -> block.getInfo().equals("java"))
        .map(FencedCodeBlock::getLiteral)
        .toList();
  }

  List<String> links() {
    return Stream.concat(
            under(document, Link.class).map(Link::getDestination),
            under(document, Image.class).map(Image::getDestination))
        .toList();
  }

  List<String> anchors() {
    IdGenerator ids = IdGenerator.builder().build();
    return under(document, Heading.class).map(heading -> ids.generateId(text(heading))).toList();
  }

  /** The rows, as plain text, of the table whose first column has this title. */
  List<List<String>> table(String title) {
    return under(document, TableRow.class)
        .filter(row -> text(row.getFirstChild()).equals(title))
        .flatMap(header -> under(header.getParent().getNext(), TableRow.class))
        .map(row -> under(row, TableCell.class).map(Page::text).toList())
        .toList();
  }

  @Override
  public String toString() {
    return ROOT.relativize(file).toString();
  }

  private static String text(Node parent) {
    StringBuilder text = new StringBuilder();
    for (Node node : under(parent, Node.class).toList()) {
      if (node instanceof Text plain) {
        text.append(plain.getLiteral());
      } else if (node instanceof Code code) {
        text.append(code.getLiteral());
      }
    }
    return text.toString();
  }

  private static <T> Stream<T> under(Node parent, Class<T> type) {
    List<Node> all = new ArrayList<>();
    for (Node child = parent.getFirstChild(); child != null; child = child.getNext()) {
      all.add(child);
      under(child, Node.class).forEach(all::add);
    }
    return all.stream().filter(type::isInstance).map(type::cast);
  }
}
