package dev.corral.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Evicts every entry that bears one of these {@link CachePolicy#tags tags}, in all caches, once the
 * method has returned and its transaction has committed.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface EvictTags {

  /**
   * Expressions such as {@code "'user:' + #order.userId"}, each giving a tag or a collection of
   * them. They may use {@code #result}.
   */
  String[] value();

  /** An expression that may use {@code #result}. If it is false, nothing is evicted. */
  String condition() default "";
}
