package dev.semel.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.Store;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.Configurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.io.support.SpringFactoriesLoader;
import org.springframework.util.ClassUtils;

/** Small applications that start the same way on either Boot line. */
public final class Contexts {
    private Contexts() {}

    /** Semel, and Boot's auto-configurations with these names, whose packages differ between the lines. */
    public static ApplicationContextRunner runner(String... configurations) {
        return new ApplicationContextRunner().withConfiguration(configurations(configurations));
    }

    public static ApplicationContextRunner inMemory(Class<?>... beans) {
        return runner().withPropertyValues("semel.store=memory").withUserConfiguration(beans);
    }

    /** One release of an application, on a store that outlives it. */
    public static ApplicationContextRunner sharing(Store store, Class<?>... beans) {
        return runner("Jackson")
                .withBean("store", Store.class, () -> store, bean -> bean.setDestroyMethodName(""))
                .withUserConfiguration(beans);
    }

    /** On a database with JDBC transactions. */
    public static ApplicationContextRunner on(String url, String... more) {
        return runner(withJdbc(more)).withPropertyValues("spring.datasource.url=" + url);
    }

    /** A context for several tests to share. The caller closes it. */
    public static ConfigurableApplicationContext start(
            String[] configurations, List<String> properties, Class<?>... beans) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        TestPropertyValues.of(properties).applyTo(context);
        context.register(beans);
        context.register(Configurations.getClasses(configurations(configurations)));
        context.refresh();
        return context;
    }

    public static String[] withJdbc(String... more) {
        return Stream.concat(
                        Stream.of("DataSource", "DataSourceTransactionManager", "Transaction", "JdbcTemplate"),
                        Stream.of(more))
                .toArray(String[]::new);
    }

    public static String newH2() {
        return "jdbc:h2:mem:" + UUID.randomUUID();
    }

    /** What Boot would print for a context that failed to start. */
    public static String report(AssertableApplicationContext context) {
        assertThat(context).hasFailed();
        FailureAnalysis analysis =
                SpringFactoriesLoader.forDefaultResourceLocation()
                        .load(FailureAnalyzer.class, (type, name, failure) -> {})
                        .stream()
                        .filter(analyzer -> analyzer.getClass().getName().startsWith("dev.semel"))
                        .findFirst()
                        .orElseThrow()
                        .analyze(context.getStartupFailure());
        assertThat(analysis)
                .as("the analysis of %s", context.getStartupFailure())
                .isNotNull();
        return analysis.getDescription() + " " + analysis.getAction();
    }

    public static AutoConfigurations configurations(String... names) {
        List<String> candidates =
                ImportCandidates.load(AutoConfiguration.class, null).getCandidates();
        return AutoConfigurations.of(Stream.concat(Stream.of("Semel", "Aop", "PropertyPlaceholder"), Stream.of(names))
                .map(name -> candidates.stream()
                        .filter(candidate -> candidate.matches(".*\\.(" + name + ")AutoConfiguration"))
                        .findFirst()
                        .orElseThrow(() -> new AssertionError("Boot has no auto-configuration " + name)))
                .map(name -> ClassUtils.resolveClassName(name, null))
                .toArray(Class<?>[]::new));
    }
}
