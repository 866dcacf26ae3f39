# Two nodes on one PostgreSQL database. Untested: no Docker engine has run this yet.
# docs/scaling.md shows how to make the three secrets, and revline.yaml.
x-node: &node
  build: .
  command: ['revline', 'serve', '--host', '0.0.0.0', '--data', '/data', '--config', '/etc/revline/revline.yaml']
  configs: [{ source: operator-file, target: /etc/revline/revline.yaml }]
  # It also holds the variables that revline.yaml names, such as a provider's key.
  env_file: .env
  restart: unless-stopped
  depends_on:
    database: { condition: service_healthy }
  environment:
    REVLINE_STORE: postgres://revline@database/revline
    PGPASSWORD: ${DATABASE_PASSWORD:?Put DATABASE_PASSWORD in .env}
    REVLINE_KEY: ${REVLINE_KEY:?Put REVLINE_KEY in .env}
    REVLINE_ADMIN_TOKEN: ${REVLINE_ADMIN_TOKEN:?Put REVLINE_ADMIN_TOKEN in .env}

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: revline
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Put DATABASE_PASSWORD in .env}
    volumes: ['database:/var/lib/postgresql/data']
    healthcheck:
      test: ['CMD', 'pg_isready', '--host', '127.0.0.1', '--username', 'revline']
      interval: 2s
      retries: 30

  node-1:
    <<: *node
    ports: ['127.0.0.1:7450:7450']
    volumes: ['node-1:/data']

  node-2:
    <<: *node
    ports: ['127.0.0.1:7451:7450']
    volumes: ['node-2:/data']

configs:
  operator-file:
    file: ./revline.yaml

volumes:
  database:
  node-1:
  node-2:
