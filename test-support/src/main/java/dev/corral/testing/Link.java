package dev.corral.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;

/** One connection through a proxy, and what its client has revealed about itself. */
final class Link {
  private static final int GREETING_BYTES = 512;
  private static final String SUBSCRIBE = "SUBSCRIBE\r\n";

  final Pipe toServer;
  final Pipe toClient;
  private final Faults faults;
  private final Socket client;
  private final Socket server;
  private volatile String greeting = "";
  private volatile boolean subscribed;
  private String tail = "";

  Link(Faults faults, Socket client, Socket server) {
    this.faults = faults;
    this.client = client;
    this.server = server;
    toServer = new Pipe(faults, this, client, server, true);
    toClient = new Pipe(faults, this, server, client, false);
  }

  void noteSent(byte[] bytes) {
    if (subscribed) {
      return;
    }
    String text = new String(bytes, ISO_8859_1);
    if (greeting.length() < GREETING_BYTES) {
      greeting = greeting.concat(text.substring(0, Math.min(text.length(), GREETING_BYTES)));
    }
    String recent = tail + text;
    subscribed = recent.contains(SUBSCRIBE) || recent.contains("subscribe\r\n");
    tail = recent.substring(Math.max(0, recent.length() - SUBSCRIBE.length()));
  }

  boolean subscribed() {
    return subscribed;
  }

  boolean greetedWith(String word) {
    return greeting.contains("\r\n" + word + "\r\n");
  }

  void close() {
    faults.links.remove(this);
    toServer.stop();
    toClient.stop();
    try {
      client.close();
      server.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
