package dev.corral.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** Streams the keys of a text file, plain or gzipped, to any number of threads. */
final class Trace implements AutoCloseable {
  static final int MAX_LINE_LENGTH = 4_096;

  private static final byte[] GZIP_MAGIC = {0x1f, (byte) 0x8b};
  private static final String NOT_TEXT = "it is not UTF-8 text. Save it as UTF-8, one key a line.";

  private final Path file;
  private final Reader text;
  private long line = 1;
  private int previous;
  private @Nullable BadInput failure;

  Trace(Path file, boolean showProgress) {
    this.file = file;
    if (Files.isDirectory(file)) {
      throw problem("it is a folder. Name a file of keys, one a line.");
    }
    if (!Files.exists(file)) {
      throw problem("there is no such file.");
    }
    InputStream opened = null;
    try {
      opened = new FileInputStream(file.toFile());
      if (showProgress) {
        var bar = new ProgressBarBuilder().setStyle(ProgressBarStyle.ASCII).setUnit(" KB", 1000);
        opened = ProgressBar.wrap(opened, bar.setUpdateIntervalMillis(200).clearDisplayOnFinish());
      }
      text = decode(unzip(opened));
    } catch (IOException e) {
      IOUtils.closeQuietly(opened);
      throw problem(e);
    }
  }

  private static InputStream unzip(InputStream source) throws IOException {
    var in = new PushbackInputStream(source, GZIP_MAGIC.length);
    byte[] start = in.readNBytes(GZIP_MAGIC.length);
    in.unread(start);
    return Arrays.equals(start, GZIP_MAGIC) ? new GZIPInputStream(in) : in;
  }

  private static Reader decode(InputStream bytes) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, UTF_16LE, UTF_16BE)
            .get();
    Charset charset = in.hasBOM() ? Charset.forName(in.getBOMCharsetName()) : UTF_8;
    return new BufferedReader(new InputStreamReader(in, charset.newDecoder()));
  }

  /** The next key, without the space around it, or null at the end. */
  synchronized @Nullable String next() {
    if (failure != null) {
      throw failure;
    }
    try {
      while (previous >= 0) {
        String key = readLine().strip();
        if (!key.isEmpty()) {
          return key;
        }
      }
      return null;
    } catch (IOException e) {
      throw problem(e);
    }
  }

  /** Unlike {@code BufferedReader.readLine}, this gives up on a line that never ends. */
  private String readLine() throws IOException {
    var chars = new StringBuilder();
    while (true) {
      int c = text.read();
      boolean secondHalfOfCrLf = c == '\n' && previous == '\r';
      previous = c;
      if (c < 0 || c == '\n' || c == '\r') {
        line += secondHalfOfCrLf ? 0 : 1;
        return chars.toString();
      }
      if (c == 0) {
        throw problem(NOT_TEXT);
      }
      if (chars.length() == MAX_LINE_LENGTH) {
        throw problem(
            "line "
                + line
                + " has over "
                + MAX_LINE_LENGTH
                + " characters. Put one key on a line.");
      }
      // Files that were joined have a byte-order mark at each seam.
      if (c != ByteOrderMark.UTF_BOM) {
        chars.append((char) c);
      }
    }
  }

  private BadInput problem(IOException e) {
    if (e instanceof CharacterCodingException) {
      return problem(NOT_TEXT);
    }
    boolean damaged = e instanceof ZipException || e instanceof EOFException;
    return problem(damaged ? "its gzip data is damaged or cut short." : "" + e.getMessage());
  }

  private BadInput problem(String why) {
    failure = new BadInput("Cannot replay " + file + ": " + why);
    return failure;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
