package dev.semel.spring.internal.boot;

import dev.semel.Doubt;
import dev.semel.Resolver;
import dev.semel.TransactionBoundary;
import dev.semel.http.StoredResponse;
import dev.semel.servlet.FormNotice;
import dev.semel.servlet.FormSettings;
import dev.semel.servlet.IdempotencyFilter;
import dev.semel.servlet.Protection;
import dev.semel.servlet.ReplayCheck;
import dev.semel.spring.FilterCustomizer;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.boot.SemelProperties.PathGuarantee;
import dev.semel.spring.internal.boot.SemelProperties.PathRule;
import dev.semel.spring.internal.method.SemelBeans;
import dev.semel.spring.internal.tenant.TenantSource;
import dev.semel.spring.internal.tx.FilterBoundary;
import dev.semel.spring.internal.web.LateTenantCheck;
import jakarta.servlet.Filter;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.util.function.SingletonSupplier;

/** Builds the filter from the properties and the application's beans. */
record FilterFactory(SemelProperties properties, SemelBeans starter, BeanFactory beans) {

    Filter build() {
        SemelProperties.Http http = properties.http();
        TenantSource tenants = starter.tenants();
        IdempotencyFilter.Builder filter = IdempotencyFilter.builder(starter.semel())
                .rules(HttpSettings.rules(http))
                .defaults(Protection.leased().retention(properties.retention()).waitFor(http.waitFor()))
                .tenant(request -> tenants.forCredential(request.getUserPrincipal()))
                .statusRoute(http.statusRoute())
                .forms(forms(properties.forms()));
        for (int i = 0; i < http.paths().size(); i++) {
            try {
                add(http.paths().get(i), filter);
            } catch (IllegalArgumentException | IllegalStateException | BeansException e) {
                throw new IllegalStateException("semel.http.paths[" + i + "] cannot work. " + e.getMessage(), e);
            }
        }
        DataSource dataSource = starter.dataSource();
        if (Libraries.SPRING_JDBC && dataSource != null) {
            Supplier<TransactionBoundary> boundary = SingletonSupplier.of(() -> boundaryOn(dataSource));
            // An application with no transactional path does not need a matching transaction manager.
            boolean needed = http.paths().stream().anyMatch(path -> path.guarantee() == PathGuarantee.TRANSACTIONAL);
            filter.transactions(needed ? boundary.get() : work -> boundary.get().run(work));
        }
        beans.getBeanProvider(ReplayCheck.class).ifAvailable(filter::replayCheck);
        beans.getBeanProvider(FilterCustomizer.class).orderedStream().forEach(it -> it.customize(filter));
        if (filter.hasResolver()) {
            tenants.checkResolversCanWork();
        }
        Filter built = filter.build();
        LateTenantCheck late = new LateTenantCheck(tenants);
        return (request, response, chain) -> built.doFilter(request, response, late.recordingTenant(chain));
    }

    private TransactionBoundary boundaryOn(DataSource dataSource) {
        if (starter.databases().isOnePerTenant() && properties.http().statusRoute()) {
            throw new IllegalStateException(
                    "A transactional path keeps its records in each tenant's database, where the"
                            + " status route would not find them. Set semel.http.status-route=false");
        }
        TransactionBoundary boundary = new FilterBoundary(beans, dataSource);
        starter.tenantTables().prepare();
        return boundary;
    }

    private FormSettings forms(SemelProperties.Forms forms) {
        FormSettings settings = FormSettings.defaults()
                .secrets(forms.secrets())
                .lifetime(forms.lifetime())
                .ignoredFields(forms.ignoredFields())
                .keepInHistory(forms.keepInHistory());
        FormNotice.Renderer notices =
                beans.getBeanProvider(FormNotice.Renderer.class).getIfAvailable();
        return notices == null ? settings : settings.notices(notices);
    }

    private void add(PathRule path, IdempotencyFilter.Builder filter) {
        String pattern = path.pattern();
        if (pattern == null) {
            throw new IllegalArgumentException("It needs a pattern, such as /orders/**");
        }
        if (path.guarantee() == PathGuarantee.NONE && path.form()) {
            throw new IllegalArgumentException("A form needs a guarantee. Make it leased or transactional");
        }
        if (path.guarantee() == PathGuarantee.NONE) {
            filter.exclude(pattern);
        } else if (path.form()) {
            filter.form(pattern, protection(path));
        } else {
            filter.path(pattern, protection(path));
        }
    }

    private Protection protection(PathRule path) {
        Protection protection = (path.guarantee() == PathGuarantee.LEASED
                        ? Protection.leased()
                        : Protection.transactional())
                .retention(Objects.requireNonNullElse(path.retention(), properties.retention()));
        // A form has its own default wait.
        if (path.waitFor() != null || !path.form()) {
            protection = protection.waitFor(
                    Objects.requireNonNullElse(path.waitFor(), properties.http().waitFor()));
        }
        if (path.requireKey() != null) {
            protection = protection.requireKey(path.requireKey());
        }
        if (path.maxRequestSize() != null) {
            protection = protection.maxRequestBytes(HttpSettings.bytes(path.maxRequestSize()));
        }
        return doubt(path).map(protection::whenInDoubt).orElse(protection);
    }

    @SuppressWarnings("unchecked")
    private Optional<Doubt<StoredResponse>> doubt(PathRule path) {
        if (path.resolver() == null) {
            return Optional.ofNullable(path.rerunWithin()).map(Doubt::rerunWithin);
        }
        if (path.rerunWithin() != null) {
            throw new IllegalArgumentException("Give it a resolver or rerun-within, not both");
        }
        Resolver<StoredResponse> resolver = beans.getBean(path.resolver(), Resolver.class);
        return Optional.of(Doubt.ask(resolver, path.settle()));
    }
}
