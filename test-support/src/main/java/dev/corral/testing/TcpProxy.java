package dev.corral.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;

/** Forwards a free loopback port to another, with the faults of {@link Traffic} on demand. */
public final class TcpProxy extends Traffic implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket();
  private final int targetPort;

  private TcpProxy(int targetPort) throws IOException {
    super(new Faults(), pipe -> true);
    this.targetPort = targetPort;
    listener.bind(Ports.address(0), 512);
  }

  /** Starts a proxy in front of a loopback port. */
  public static TcpProxy start(int targetPort) {
    try {
      var proxy = new TcpProxy(targetPort);
      Pipe.daemon(proxy::accept).start();
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The port to connect to. */
  public int port() {
    return listener.getLocalPort();
  }

  /** A {@code redis://} URL that leads through this proxy. */
  public String url() {
    return "redis://" + Ports.HOST + ":" + port();
  }

  /** The URL with {@code "user:password"} or {@code ":password"}. */
  public String url(String credentials) {
    return url().replace("://", "://" + credentials + "@");
  }

  /** Ends every fault, and delivers what was held. */
  public void restore() {
    faults.clear();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        forward(listener.accept());
      } catch (IOException e) {
        // The proxy was closed, or the target is down and the client has been disconnected.
      }
    }
  }

  private void forward(Socket client) throws IOException {
    var server = new Socket();
    var link = new Link(faults, client, server);
    try {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      server.connect(Ports.address(targetPort));
    } catch (IOException e) {
      link.close();
      throw e;
    }
    faults.links.add(link);
    if (listener.isClosed() || faults.has(Faults.Kind.CUT, link.toServer)) {
      link.close();
    } else {
      link.toServer.start();
      link.toClient.start();
    }
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    disconnect();
  }
}
