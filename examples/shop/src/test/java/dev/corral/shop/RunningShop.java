package dev.corral.shop;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An instance of the shop on a free loopback port. */
record RunningShop(ConfigurableApplicationContext context) implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  static RunningShop start(String redisUrl, String... properties) {
    Stream<String> common =
        Stream.of(
            "server.port=0",
            "server.shutdown=immediate",
            "corral.redis.url=" + redisUrl,
            "spring.jpa.properties.hibernate.session_factory.statement_inspector="
                + Statements.class.getName());
    String[] arguments =
        Stream.concat(common, Stream.of(properties)).map("--"::concat).toArray(String[]::new);
    return new RunningShop(SpringApplication.run(Shop.class, arguments));
  }

  static CompletableFuture<HttpResponse<String>> request(String method, String url) {
    return HTTP.sendAsync(
        HttpRequest.newBuilder(URI.create(url)).method(method, BodyPublishers.noBody()).build(),
        BodyHandlers.ofString());
  }

  static JsonNode parse(String json) {
    return JsonMapper.shared().readTree(json);
  }

  String host() {
    return "127.0.0.1:" + context.getEnvironment().getProperty("local.server.port");
  }

  String url(String path) {
    return "http://" + host() + path;
  }

  HttpResponse<String> send(String method, String path) {
    return request(method, url(path)).join();
  }

  JsonNode get(String path) {
    return parse(send("GET", path).body());
  }

  @Override
  public void close() {
    context.close();
  }
}
