/** Each is a form with a `%` in its value's place, and a value. */
export const PAIRS: [string, string][] = [
  ['{"password": "%", "user": "app"}', 'Blue sky 2027!x'],
  ['{"password": "%"}', "Xy7'kq9Lm2abc"],
  ['{"password": "%"}', String.raw`Xy7\"kq9Lm2abc`],
  ["DB_PASSWORD='%' next", 'Tr0ub4dor and more9'],
  ['password: %\nuser: app', 'Blue sky 2027!x'],
  ...['$uperS3cret!', '*Xy7kq9Lm2', '%Xy7kq9Lm2', '[Xy7kq9Lm2', '(Xy7kq9Lm2'].map((value): [string, string] => [
    'DB_PASSWORD=% next',
    value,
  ]),
  ['password: |-\n  %\nuser: app', 'walnut-7741'],
  ['- name: DB_PASSWORD\r\n  value: %\r\n- name: PORT', 'walnut-7741'],
  ['{"name":"DB_PASSWORD","value":"%"}', 'walnut-7741'],
  ['[default]\naws_secret_access_key = %\n', 'walnut-7741'],
  ['{"access_token":"%","expires_in":60}', 'walnut-7741'],
  ['"SecretAccessKey": "%",', 'walnut/7741'],
]

export const NO_PAIRS = [
  'password: Permission denied',
  'password:  16 bytes',
  '{ password: undefined, user: app }',
  '  + password = (sensitive value)',
  '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db-login-7741',
  'export DB_PASSWORD=$OTHER_PASSWORD',
  'echo "password=" "and more text"',
]
