package dev.corral.bench.load;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** A recorded sequence of keys, each replaced by its number in order of first appearance. */
public final class Trace {
  private static final long MAX_BYTES = 100_000_000;

  final int[] requests;
  final int keys;

  private Trace(int[] requests, int keys) {
    this.requests = requests;
    this.keys = keys;
  }

  /**
   * Reads UTF-8 text with one key a line, gzipped if its name ends in {@code .gz}.
   *
   * @throws IllegalArgumentException saying what is wrong with the file
   */
  public static Trace read(Path file) {
    try (InputStream raw = Files.newInputStream(file);
        InputStream plain = file.toString().endsWith(".gz") ? new GZIPInputStream(raw) : raw) {
      var bounded =
          BoundedInputStream.builder().setInputStream(plain).setMaxCount(MAX_BYTES + 1).get();
      InputStream text = BOMInputStream.builder().setInputStream(bounded).get();
      Map<String, Integer> numbers = new HashMap<>();
      int[] requests =
          new BufferedReader(new InputStreamReader(text, StandardCharsets.UTF_8.newDecoder()))
              .lines()
              .map(String::strip)
              .filter(key -> !key.isEmpty())
              .mapToInt(key -> numbers.computeIfAbsent(key, first -> numbers.size()))
              .toArray();
      if (bounded.getCount() > MAX_BYTES) {
        throw refusal(file, "it has over 100 MB of text");
      }
      if (numbers.size() < 10) {
        throw refusal(file, "it has fewer than 10 different keys");
      }
      return new Trace(requests, numbers.size());
    } catch (IOException | UncheckedIOException e) {
      throw refusal(file, String.valueOf(e instanceof UncheckedIOException ? e.getCause() : e));
    }
  }

  private static IllegalArgumentException refusal(Path file, String why) {
    return new IllegalArgumentException(
        "Cannot replay "
            + file
            + ": "
            + why
            + ". Give up to 100 MB of UTF-8 text with one key a line, gzipped if its name ends in .gz.");
  }
}
