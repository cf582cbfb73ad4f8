package dev.corral.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Free loopback ports. */
final class Ports {
  static final String HOST = "127.0.0.1";

  /** A Cluster node's bus listens this far above its port. */
  static final int BUS_OFFSET = 10_000;

  private static final Set<Integer> taken = ConcurrentHashMap.newKeySet();

  private Ports() {}

  /** Stays below the ephemeral range, where a client could take a stopped server's port. */
  static int take() {
    for (int attempt = 0; attempt < 1000; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(12_000, 22_000);
      if (isFree(port) && isFree(port + BUS_OFFSET) && taken.add(port)) {
        return port;
      }
    }
    throw new IllegalStateException("Found no free port on " + HOST);
  }

  static InetSocketAddress address(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  private static boolean isFree(int port) {
    try (var socket = new ServerSocket()) {
      socket.bind(address(port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
