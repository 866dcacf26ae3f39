import './api/no-eval.js';
import '@fontsource-variable/inter/wght.css';
import './styles/theme.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/content.css';
import './styles/overlays.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { BASE_PATH } from './api/base.js';
import { App } from './shell/app.js';

createRoot(document.getElementById('console')!).render(
  <StrictMode>
    <Router base={BASE_PATH}>
      <App />
    </Router>
  </StrictMode>,
);
