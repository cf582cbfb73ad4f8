package dev.corral.spring.internal.aop.plan;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.interceptor.CacheOperation;
import org.springframework.cache.interceptor.CacheOperationInvocationContext;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.EvaluationException;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.util.ObjectUtils;

/** An expression in an annotation, with the variables and root object that Spring documents. */
public final class CacheExpression {
  private static final Logger log = LoggerFactory.getLogger(CacheExpression.class);
  private static final SpelExpressionParser PARSER = new SpelExpressionParser();
  private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();
  private static final Set<String> ROOT_PROPERTIES =
      Set.of("caches", "method", "methodName", "args", "target", "targetClass");

  /** Stands for {@code #result} where a condition is tried before the method has run. */
  public static final Object NOT_YET = new Object();

  /** The call that an expression is about. */
  public interface Subject extends CacheOperationInvocationContext<CacheOperation> {
    List<Cache> caches();
  }

  /** The expression asked for a result that is {@link #NOT_YET} there. */
  public static final class ResultNeeded extends EvaluationException {
    private static final long serialVersionUID = 1;

    ResultNeeded() {
      super("#result is not available yet");
    }
  }

  private final SpelExpression expression;
  private final CachedMethod method;
  private final EvaluationContext shared;
  private final String extraName;
  private final Map<String, Integer> parameters;

  /** The parameter that the whole expression stands for, as most keys do, or -1. */
  private final int parameter;

  private final @Nullable PropertyPath path;

  /**
   * Parses and checks an expression.
   *
   * @param extraName the variable that it has besides the parameters, or the empty string
   * @param identifies whether it gives a key or a tag, which an unknown variable would make equal
   *     for all calls
   */
  CacheExpression(
      String text,
      CachedMethod method,
      EvaluationContext shared,
      String extraName,
      boolean identifies) {
    this.method = method;
    this.shared = shared;
    this.extraName = extraName;
    try {
      this.expression = PARSER.parseRaw(text);
    } catch (ParseException e) {
      throw method.misuse(
          "\""
              + text
              + "\" is not an expression: "
              + e.getSimpleMessage()
              + ". Put plain text in single quotes");
    }
    SpelNode root = expression.getAST();
    if (root instanceof PropertyOrFieldReference word
        && !ROOT_PROPERTIES.contains(word.getName())) {
      throw method.misuse(
          "\"%s\" is read as an expression. Write \"'%s'\" for the text, or \"#%s\" for a parameter"
              .formatted(text, text, text));
    }
    this.parameters = parameters(method.specific());
    Set<String> unknown = new TreeSet<>();
    collectVariables(root, unknown);
    unknown.removeAll(parameters.keySet());
    unknown.removeAll(List.of("root", "this", extraName));
    if (!unknown.isEmpty()) {
      report(text, "#" + String.join(", #", unknown), identifies);
    }
    this.parameter = parameterOf(root);
    this.path = PropertyPath.of(root, this::parameterOf);
  }

  /** The index of the argument that a node stands for, or -1. */
  private int parameterOf(SpelNode node) {
    String name = node instanceof VariableReference ? node.toStringAST().substring(1) : extraName;
    return name.equals(extraName) || method.method().isVarArgs()
        ? -1
        : parameters.getOrDefault(name, -1);
  }

  public int parameter() {
    return parameter;
  }

  public @Nullable Object value(Subject subject, @Nullable Object extra) {
    if (parameter >= 0) {
      return subject.getArgs()[parameter];
    }
    Object value = path == null ? PropertyPath.BROKEN : path.follow(subject.getArgs(), shared);
    return value != PropertyPath.BROKEN ? value : expression.getValue(evaluation(subject, extra));
  }

  public boolean holds(Subject subject, @Nullable Object extra) {
    return Boolean.TRUE.equals(expression.getValue(evaluation(subject, extra), Boolean.class));
  }

  /** The value's elements if it is a collection or an array, and otherwise the value itself. */
  public List<Object> values(Subject subject, @Nullable Object extra) {
    Object value = value(subject, extra);
    if (value instanceof Iterable<?> many) {
      List<Object> elements = new ArrayList<>();
      many.forEach(elements::add);
      return elements;
    }
    return ObjectUtils.isArray(value)
        ? Arrays.asList(ObjectUtils.toObjectArray(value))
        : Collections.singletonList(value);
  }

  @Override
  public String toString() {
    return "\"" + expression.getExpressionString() + "\"";
  }

  private EvaluationContext evaluation(Subject subject, @Nullable Object extra) {
    return new CallEvaluationContext(shared, new Root(subject, method.targetClass())) {
      @Override
      @Nullable Object given(String name) {
        if (!name.equals(extraName)) {
          Integer index = parameters.get(name);
          return index == null ? null : argument(subject.getArgs(), index);
        }
        if (extra == NOT_YET) {
          throw new ResultNeeded();
        }
        return extra;
      }
    };
  }

  /** As in Spring, spread varargs are null if there is none, itself if one, and else an array. */
  private @Nullable Object argument(Object[] args, int index) {
    int last = method.specific().getParameterCount() - 1;
    if (index == last && args.length > last + 1) {
      return Arrays.copyOfRange(args, last, args.length);
    }
    return index < args.length ? args[index] : null;
  }

  private void report(String text, String unknown, boolean identifies) {
    if (NAMES.getParameterNames(method.specific()) == null) {
      throw method.misuse(
          "\"%s\" uses %s, but the class was compiled without parameter names. Compile with -parameters, or write #p0 for the first parameter"
              .formatted(text, unknown));
    }
    String problem =
        "\"%s\" uses %s, which is not a parameter and so is always null. Correct the name"
            .formatted(text, unknown);
    if (identifies) {
      throw method.misuse(problem);
    }
    log.warn("{}: {}. See docs/troubleshooting.md#a-setting-has-no-effect.", method, problem);
  }

  private static Map<String, Integer> parameters(Method method) {
    Map<String, Integer> indexes = new HashMap<>();
    String[] names = NAMES.getParameterNames(method);
    for (int i = 0; i < method.getParameterCount(); i++) {
      indexes.put("p" + i, i);
      indexes.put("a" + i, i);
      if (names != null && i < names.length) {
        indexes.put(names[i], i);
      }
    }
    return indexes;
  }

  /** Collects the variables that are read, other than those that the expression assigns. */
  private static void collectVariables(SpelNode node, Set<String> names) {
    if (node instanceof VariableReference) {
      names.add(node.toStringAST().substring(1));
    }
    // Backwards, so that an assignment is met after the uses that follow it.
    for (int i = node.getChildCount() - 1; i >= 0; i--) {
      collectVariables(node.getChild(i), names);
    }
    if (node instanceof Assign) {
      names.remove(node.getChild(0).toStringAST().substring(1));
    }
  }

  /** An expression's {@code #root}. */
  public static final class Root {
    private final Subject subject;
    private final Class<?> targetClass;

    Root(Subject subject, Class<?> targetClass) {
      this.subject = subject;
      this.targetClass = targetClass;
    }

    public Collection<? extends Cache> getCaches() {
      return subject.caches();
    }

    public Method getMethod() {
      return subject.getMethod();
    }

    public String getMethodName() {
      return subject.getMethod().getName();
    }

    public Object[] getArgs() {
      return subject.getArgs();
    }

    public Object getTarget() {
      return subject.getTarget();
    }

    public Class<?> getTargetClass() {
      return targetClass;
    }
  }
}
