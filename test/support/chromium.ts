import { type Browser, chromium } from 'playwright-core'
import { toolPath } from './tools.ts'

/** Tests use loopback only, so the browser's own traffic is off and no other name resolves. */
const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
]

/** This takes the place of Playwright's own list. */
const FEATURES_OFF = [
  // Each window would start renderers for its address bar, which costs more than most tests do.
  'SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI',
  // These reach for the network.
  'AimEnabled,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch',
  // These get in the way of a driver.
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding',
]

let shared: Browser | undefined

/**
 * The browser that all the files of a worker share, and that ends with the worker. Closing it closes only its windows.
 * Guard its tests with `describe.skipIf(!hasTool('chromium'))`.
 */
export async function launchChromium() {
  if (shared?.isConnected()) return shared
  const browser = await chromium.launch({
    executablePath: toolPath('chromium'),
    args: ['--disable-gpu', `--disable-features=${FEATURES_OFF.join()}`, ...OFFLINE],
    handleSIGTERM: false,
  })
  // Vitest ends a worker with this signal. Playwright ends the browser and deletes its profile only on `exit`.
  process.once('SIGTERM', () => {
    process.emit('exit', 0)
    process.kill(process.pid, 'SIGTERM')
  })
  const close = async () => void (await Promise.all(browser.contexts().map((context) => context.close())))
  return (shared = Object.assign(browser, { close }))
}
