package dev.corral.shop;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Component;

/** Counts the requests that a shop is serving at this moment. */
@Component
class RequestsInside implements Filter {
  private final AtomicInteger count = new AtomicInteger();

  static int of(RunningShop shop) {
    return shop.context().getBean(RequestsInside.class).count.get();
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    count.incrementAndGet();
    try {
      chain.doFilter(request, response);
    } finally {
      count.decrementAndGet();
    }
  }
}
