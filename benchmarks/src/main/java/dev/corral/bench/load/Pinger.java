package dev.corral.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.corral.bench.report.Sample;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;

/** Times a {@code PING} on a bare socket, so that no client's cost is in it. */
final class Pinger implements AutoCloseable {
  private static final byte[] PING = "PING\r\n".getBytes(US_ASCII);
  private static final byte[] PONG = "+PONG\r\n".getBytes(US_ASCII);

  private final Socket socket;

  Pinger(int port) {
    try {
      socket = new Socket(InetAddress.getLoopbackAddress(), port);
      socket.setTcpNoDelay(true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The median round trip to a loopback port. */
  static double medianMillis(int port, int pings) {
    var millis = new Sample();
    try (var pinger = new Pinger(port)) {
      for (int i = 0; i < pings; i++) {
        millis.add(pinger.nanos() / 1e6);
      }
    }
    return millis.median();
  }

  long nanos() {
    try {
      long start = System.nanoTime();
      socket.getOutputStream().write(PING);
      if (!Arrays.equals(socket.getInputStream().readNBytes(PONG.length), PONG)) {
        throw new IOException("Redis did not answer a PING");
      }
      return System.nanoTime() - start;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
