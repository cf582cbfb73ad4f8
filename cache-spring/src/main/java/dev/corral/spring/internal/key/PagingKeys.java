package dev.corral.spring.internal.key;

import java.util.List;
import org.springframework.data.domain.PageRequest;
import org.springframework.data.domain.Pageable;
import org.springframework.data.domain.Sort;

/** Spring Data's {@link Pageable} and {@link Sort} as keys. Loaded only if they are present. */
public final class PagingKeys {
  private PagingKeys() {}

  /** A page request; its size is zero if it is unpaged. */
  public record Paged(int page, int size, List<By> sort) {}

  /** A sort order by itself. */
  public record Sorted(List<By> sort) {}

  /** One property of a sort order. */
  public record By(String property, String direction, boolean ignoreCase, String nulls) {}

  static Object toEngine(Object key) {
    // An application's own subclass may hold more, so it is left to stand as a value class.
    if (!key.getClass().getName().startsWith("org.springframework.data.")) {
      return key;
    }
    if (key instanceof Pageable request) {
      return request.isPaged()
          ? new Paged(request.getPageNumber(), request.getPageSize(), orders(request.getSort()))
          : new Paged(0, 0, orders(request.getSort()));
    }
    return key instanceof Sort sort ? new Sorted(orders(sort)) : key;
  }

  static Object restore(Object key) {
    if (key instanceof Paged paged) {
      return paged.size() == 0
          ? Pageable.unpaged(sort(paged.sort()))
          : PageRequest.of(paged.page(), paged.size(), sort(paged.sort()));
    }
    return key instanceof Sorted sorted ? sort(sorted.sort()) : key;
  }

  private static List<By> orders(Sort sort) {
    return sort.stream()
        .map(
            o ->
                new By(
                    o.getProperty(),
                    o.getDirection().name(),
                    o.isIgnoreCase(),
                    o.getNullHandling().name()))
        .toList();
  }

  private static Sort sort(List<By> orders) {
    return Sort.by(
        orders.stream()
            .map(
                by ->
                    new Sort.Order(
                        Sort.Direction.valueOf(by.direction()),
                        by.property(),
                        by.ignoreCase(),
                        Sort.NullHandling.valueOf(by.nulls())))
            .toList());
  }
}
