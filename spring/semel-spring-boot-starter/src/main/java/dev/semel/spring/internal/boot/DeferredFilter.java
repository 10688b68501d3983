package dev.semel.spring.internal.boot;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.function.SingletonSupplier;

/**
 * Builds the filter at the end of start-up. Spring creates filters while the server starts, before most beans. Building
 * the real filter then would also create the database, its migrations and the application's resolvers too early.
 */
final class DeferredFilter implements Filter, SmartInitializingSingleton {
    private final Supplier<Filter> filter;

    DeferredFilter(Supplier<Filter> filter) {
        this.filter = SingletonSupplier.of(filter);
    }

    @Override
    public void afterSingletonsInstantiated() {
        Objects.requireNonNull(filter.get());
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        filter.get().doFilter(request, response, chain);
    }
}
