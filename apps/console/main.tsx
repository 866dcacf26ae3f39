import './base/api/no-eval.js';
import '@fontsource-variable/inter/wght.css';
import './base/styles/theme.css';
import './base/styles/controls.css';
import './base/styles/layout.css';
import './base/styles/content.css';
import './base/styles/overlays.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { BASE_PATH } from './base/api/base.js';
import { watchKeyboard } from './base/ui/keyboard.js';
import { watchShifts } from './base/ui/shifts.js';
import { App } from './shell/app.js';

watchKeyboard();
watchShifts();
createRoot(document.getElementById('console')!).render(
  <StrictMode>
    <Router base={BASE_PATH}>
      <App />
    </Router>
  </StrictMode>,
);
