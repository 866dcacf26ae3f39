# Untested: no Docker engine has built this yet.
FROM node:22-bookworm AS build
WORKDIR /revline
COPY . .
# `npm ci` builds, too.
RUN npm ci --no-audit --no-fund && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
# `revline import` reads history with git, and `revline push` records the commit.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
WORKDIR /revline
COPY --from=build /revline/package.json ./
COPY --from=build /revline/node_modules node_modules
COPY --from=build /revline/dist dist
COPY --from=build /revline/examples examples
RUN chmod +x dist/apps/cli/main.js \
  && ln -s /revline/dist/apps/cli/main.js /usr/local/bin/revline \
  && install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 7450
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7450/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["revline", "serve", "--host", "0.0.0.0", "--data", "/data"]
