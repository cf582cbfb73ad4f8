package dev.corral.spring.internal.actuate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.corral.metrics.CorralMetrics;
import dev.corral.monitor.Monitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.util.MimeType;

/**
 * The read-only {@code corral} endpoint. The page's files are served from it too, so that
 * Actuator's exposure and security rules cover all of it. It never shows a cached value.
 */
@WebEndpoint(id = "corral")
public final class CorralEndpoint {
  private static final String OWN = "classpath*:dev/corral/spring/internal/actuate/";
  private static final String UPLOT = "classpath*:META-INF/resources/webjars/uplot/*/dist/";
  private static final int DEFAULT_AUDIT_KEYS = 10_000;

  private final Monitor monitor;
  private final Overview overview;
  private final Semaphore audits = new Semaphore(1);

  CorralEndpoint(Monitor monitor, CorralMetrics metrics) {
    this.monitor = monitor;
    this.overview = new Overview(monitor, metrics);
  }

  /** The node and its caches. */
  @ReadOperation
  public Map<String, Object> overview() {
    return OperationResponseBody.of(overview.now());
  }

  /** The page and its files, one key, or an audit. */
  @ReadOperation
  @SuppressWarnings(
      "deprecation") // Boot 3 knows an optional parameter by Spring's annotation only.
  public WebEndpointResponse<Object> view(
      @Selector String view,
      @org.springframework.lang.Nullable String cache,
      @org.springframework.lang.Nullable String key,
      @org.springframework.lang.Nullable Integer maxKeys) {
    try {
      return switch (view) {
        case "live" -> file(OWN + "live.html", "html");
        case "live.css" -> file(OWN + "live.css", "css");
        case "live.js" -> file(OWN + "live.js", "javascript");
        case "uplot.css" -> file(UPLOT + "uPlot.min.css", "css");
        case "uplot.js" -> file(UPLOT + "uPlot.iife.min.js", "javascript");
        case "explain" ->
            cache == null || key == null
                ? error(400, "Name a cache and a key, as in explain?cache=products&key=42.")
                : json(200, Views.entry(monitor.explain(cache, key)));
        case "audit" -> audit(Objects.requireNonNullElse(maxKeys, DEFAULT_AUDIT_KEYS));
        default -> error(404, "There is no such view. Ask for live, explain or audit.");
      };
    } catch (IllegalArgumentException e) {
      return error(400, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  // Audits side by side would multiply the rate that each is held to.
  private WebEndpointResponse<Object> audit(int maxKeys) {
    if (!audits.tryAcquire()) {
      return error(429, "An audit is running. Ask again when it has ended.");
    }
    try {
      return json(200, Views.audit(monitor.audit(maxKeys)));
    } catch (IllegalStateException e) {
      return error(503, String.valueOf(e.getMessage()));
    } finally {
      audits.release();
    }
  }

  private static WebEndpointResponse<Object> file(String pattern, String type) throws IOException {
    Resource[] found =
        new PathMatchingResourcePatternResolver(CorralEndpoint.class.getClassLoader())
            .getResources(pattern);
    return found.length == 0
        ? error(404, "The page needs org.webjars.npm:uplot. Put it back on the class path.")
        : new WebEndpointResponse<>(found[0], new MimeType("text", type, UTF_8));
  }

  private static WebEndpointResponse<Object> error(int status, String message) {
    return json(status, Map.of("error", message));
  }

  private static WebEndpointResponse<Object> json(int status, Map<String, Object> body) {
    return new WebEndpointResponse<>(OperationResponseBody.of(body), status);
  }
}
