AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Towline takes a ticket to a merged change, through your own coding agents.

Parameters:
  DomainName:
    Description: A name of your own for the site, such as towline.example.com.
    Type: String
    Default: ""
    AllowedPattern: ^([a-z0-9-]+(\.[a-z0-9-]+)+)?$
  CertificateArn:
    Description: That name's certificate. CloudFront takes certificates from us-east-1 only.
    Type: String
    Default: ""
    AllowedPattern: ^(arn:aws:acm:us-east-1:\d{12}:certificate/.+)?$
  AlarmEmail:
    Description: Where alarms are sent.
    Type: String
    Default: ""
  LogDays:
    Description: How long logs are kept.
    Type: Number
    Default: 30
    AllowedValues: [7, 14, 30, 90, 365]
  EmulatorPort:
    Description: For tests only. The loopback port of a stand-in for CloudFront and the gateway.
    Type: String
    Default: ""
    AllowedPattern: ^\d*$

Rules:
  DomainHasCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: A DomainName needs a CertificateArn.

Conditions:
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  IsEmulated: !Not [!Equals [!Ref EmulatorPort, ""]]

Globals:
  Function:
    CodeUri: functions
    Runtime: python3.14
    Architectures: [arm64]
    MemorySize: 512
    Timeout: 29
    Layers: [!Ref SharedLayer]
    # One group, so that one search follows a correlation id through every function.
    LoggingConfig:
      LogGroup: !Ref Logs
    Environment:
      Variables:
        TOWLINE_TABLE: !Ref Table
        TOWLINE_BUCKET: !Ref Blobs
        TOWLINE_KEY: !GetAtt Key.Arn
        TOWLINE_IS_EMULATED: !If [IsEmulated, "true", "false"]
        TOWLINE_TIMER_QUEUE_URL: !Ref Timers
        TOWLINE_HOSTS: !Sub "${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix},${SocketApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}"
        TOWLINE_APP_URL: &app-url !If
          - IsEmulated
          - !Sub http://127.0.0.1:${EmulatorPort}
          - !If [HasDomain, !Sub "https://${DomainName}", !Sub "https://${Site.DomainName}"]
        TOWLINE_ORIGINS: !If
          - IsEmulated
          - !Sub http://127.0.0.1:${EmulatorPort}
          - !If
            - HasDomain
            - !Sub https://${DomainName},https://${Site.DomainName}
            - !Sub https://${Site.DomainName}
        TOWLINE_SOCKET_URL: !If
          - IsEmulated
          - !Sub ws://localhost:${EmulatorPort}/live
          - !Sub wss://${SocketApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live
        TOWLINE_CONNECTIONS_URL: !If
          - IsEmulated
          - !Sub http://127.0.0.1:${EmulatorPort}/_aws/execute-api/${SocketApi}/live
          - !Sub https://${SocketApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}/live

Resources:
  # Data. All three outlive the stack.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: shard, AttributeType: "N" }
        - { AttributeName: due_at, AttributeType: "N" }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - { AttributeName: shard, KeyType: HASH }
            - { AttributeName: due_at, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
      StreamSpecification: { StreamViewType: NEW_AND_OLD_IMAGES }
      TimeToLiveSpecification: { AttributeName: expires_at, Enabled: true }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }

  Blobs:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration: &private
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      VersioningConfiguration: { Status: Enabled }
      LifecycleConfiguration:
        Rules:
          # As far back as the table can be restored.
          - Id: versions
            Status: Enabled
            NoncurrentVersionExpiration: { NoncurrentDays: 35 }
            ExpiredObjectDeleteMarker: true
          - Id: transfers
            Status: Enabled
            Prefix: transfers/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: { NoncurrentDays: 1 }
          - { Id: passing, Status: Enabled, Prefix: passing/, ExpirationInDays: 121 }
      # A presigned address is its own permission. Naming the site here would also be a cycle,
      # since the site's headers name this bucket.
      CorsConfiguration:
        CorsRules:
          - { AllowedMethods: [GET], AllowedOrigins: ["*"], AllowedHeaders: ["*"], MaxAge: 3600 }

  Key:
    Type: AWS::KMS::Key
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: !Sub Encrypts the credentials in the table of ${AWS::StackName}.
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root" }
            Action: kms:*
            Resource: "*"

  # Queues

  Timers:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 180
      RedrivePolicy: { deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5 }

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  # Permissions that several functions share

  UseTable:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A transaction is allowed by the actions in it.
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:Query
              - dynamodb:PutItem
              - dynamodb:BatchWriteItem
              - dynamodb:DeleteItem
            Resource: !GetAtt Table.Arn

  FollowTable:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:DescribeStream, dynamodb:GetRecords, dynamodb:GetShardIterator]
            Resource: !GetAtt Table.StreamArn
          - Effect: Allow
            Action: dynamodb:ListStreams
            Resource: "*"
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: !GetAtt DeadLetters.Arn

  UseBlobs:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject]
            Resource: !Sub ${Blobs.Arn}/*
          # Without this, S3 reports a missing key as forbidden.
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt Blobs.Arn

  UseSockets:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: execute-api:ManageConnections
            Resource: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${SocketApi}/live/*

  # Code. layers/Makefile builds each piece from the tree around this file.

  SharedLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: &layer-build
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .
    Properties:
      LayerName: !Sub ${AWS::StackName}-shared
      ContentUri: layers
      CompatibleRuntimes: [python3.14]
      CompatibleArchitectures: [arm64]

  WebLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: *layer-build
    Properties:
      LayerName: !Sub ${AWS::StackName}-web
      ContentUri: layers
      CompatibleRuntimes: [python3.14]
      CompatibleArchitectures: [arm64]

  SetupFunction:
    Type: AWS::Serverless::Function
    Metadata: &function-build
      BuildMethod: makefile
      ContextPath: layers
      WorkingDirectory: .
    Properties:
      Handler: towline_functions.setup.handler.handle
      Timeout: 900
      Layers: [!Ref WebLayer]
      Policies:
        - !Ref UseTable
        - !Ref UseBlobs
        - Statement:
            - Effect: Allow
              Action: [dynamodb:CreateBackup, dynamodb:Scan]
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: [s3:PutObject, s3:DeleteObject]
              Resource: !Sub ${WebFiles.Arn}/*
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !GetAtt WebFiles.Arn

  # Migrates the data and publishes the web app, whenever a layer changes. The functions that use
  # the table wait for it, so a version too old for the data replaces none of them.
  Installation:
    Type: Custom::Installation
    Properties:
      ServiceToken: !GetAtt SetupFunction.Arn
      ServiceTimeout: 960
      WebBucket: !Ref WebFiles
      Layers: [!Ref SharedLayer, !Ref WebLayer]

  ApiFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.api.handler.handle
      MemorySize: 1024
      Policies:
        - !Ref UseTable
        - !Ref UseBlobs
        - Statement:
            # For exports and imports.
            - Effect: Allow
              Action: dynamodb:Scan
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt Key.Arn

  McpFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.mcp.handler.handle
      MemorySize: 1024
      Policies:
        - !Ref UseTable
        - !Ref UseBlobs
        # It opens an integration's credentials, for its tools.
        - Statement:
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt Key.Arn

  WebhooksFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.webhooks.handler.handle
      Policies:
        - !Ref UseTable
        - Statement:
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub ${Blobs.Arn}/passing/*
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt Key.Arn

  SocketsFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.sockets.handler.handle
      Policies: [!Ref UseTable, !Ref UseSockets]

  TickFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.tick.handler.handle
      Policies:
        - !Ref UseTable
        - !Ref UseBlobs
        - !Ref FollowTable
        - Statement:
            - Effect: Allow
              Action:
                - sqs:SendMessage
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:GetQueueAttributes
              Resource: !GetAtt Timers.Arn
            # It opens a forge's token, and seals a renewed one. So does the sweep.
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt Key.Arn

  PollFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.poll.handler.handle
      Policies:
        - !Ref UseTable
        - !Ref UseBlobs
        - Statement:
            - Effect: Allow
              Action: dynamodb:Query
              Resource: !Sub ${Table.Arn}/index/due
            - Effect: Allow
              Action: [kms:Encrypt, kms:Decrypt]
              Resource: !GetAtt Key.Arn
      # The next minute's sweep is the retry.
      EventInvokeConfig:
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 60
        DestinationConfig:
          OnFailure: { Type: SQS, Destination: !GetAtt DeadLetters.Arn }
      Events:
        EveryMinute:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-poll
            ScheduleExpression: rate(1 minute)

  NotifyFunction:
    Type: AWS::Serverless::Function
    DependsOn: Installation
    Metadata: *function-build
    Properties:
      Handler: towline_functions.notify.handler.handle
      Policies:
        - !Ref UseTable
        - !Ref UseSockets
        - !Ref FollowTable
        - Statement:
            - Effect: Allow
              Action: kms:Decrypt
              Resource: !GetAtt Key.Arn

  # Triggers. SAM's own stream and queue events would let a function read every stream and queue
  # in the account.

  TickOnChange:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref TickFunction
      EventSourceArn: !GetAtt Table.StreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 25
      FilterCriteria:
        Filters:
          - Pattern: '{"dynamodb": {"NewImage": {"due_at": {"N": [{"exists": true}]}}}}'
      FunctionResponseTypes: [ReportBatchItemFailures]
      BisectBatchOnFunctionError: true
      MaximumRetryAttempts: 2
      MaximumRecordAgeInSeconds: 3600
      DestinationConfig:
        OnFailure: { Destination: !GetAtt DeadLetters.Arn }

  TickOnTimer:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref TickFunction
      EventSourceArn: !GetAtt Timers.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]

  NotifyOnChange:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref NotifyFunction
      EventSourceArn: !GetAtt Table.StreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      # PUBLISHED_KINDS of towline.live.publish, twice. A test keeps them the same.
      FilterCriteria:
        Filters:
          - Pattern: >-
              {"dynamodb": {"NewImage": {"kind": {"S": [
              "attempt", "card", "command", "device", "entry", "inbox_item", "moment",
              "project", "review", "runner", "runs", "session", "tally", "user",
              "document", "document_folder",
              "workflow", "workflow_pulse", "definition_files", "grid",
              "pm", "pm_deed", "watching", "note", "hold"
              ]}}}}
          - Pattern: >-
              {"eventName": ["REMOVE"], "dynamodb": {"OldImage": {"kind": {"S": [
              "attempt", "card", "command", "device", "entry", "inbox_item", "moment",
              "project", "review", "runner", "runs", "session", "tally", "user",
              "document", "document_folder",
              "workflow", "workflow_pulse", "definition_files", "grid",
              "pm", "pm_deed", "watching", "note", "hold"
              ]}}}}
          - Pattern: '{"dynamodb": {"NewImage": {"kind": {"S": ["delivery"]}}}}'
      BisectBatchOnFunctionError: true
      MaximumRetryAttempts: 2
      MaximumRecordAgeInSeconds: 3600
      DestinationConfig:
        OnFailure: { Destination: !GetAtt DeadLetters.Arn }

  # The HTTP API

  HttpApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-http
      ProtocolType: HTTP

  HttpStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [ApiRoute, McpRoute, WebhooksRoute]
    Properties:
      ApiId: !Ref HttpApi
      StageName: $default
      AutoDeploy: true
      DefaultRouteSettings: { ThrottlingRateLimit: 200, ThrottlingBurstLimit: 500 }

  ApiRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref HttpApi
      RouteKey: ANY /api/{path+}
      Target: !Sub integrations/${ApiIntegration}

  ApiIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref HttpApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt ApiFunction.Arn
      PayloadFormatVersion: "2.0"

  ApiPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref ApiFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*

  McpRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref HttpApi
      RouteKey: ANY /api/mcp
      Target: !Sub integrations/${McpIntegration}

  McpIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref HttpApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt McpFunction.Arn
      PayloadFormatVersion: "2.0"

  McpPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref McpFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*

  WebhooksRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref HttpApi
      RouteKey: ANY /hooks/{path+}
      Target: !Sub integrations/${WebhooksIntegration}

  WebhooksIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref HttpApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt WebhooksFunction.Arn
      PayloadFormatVersion: "2.0"

  WebhooksPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref WebhooksFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${HttpApi}/*

  # The WebSocket API

  SocketApi:
    Type: AWS::ApiGatewayV2::Api
    Properties:
      Name: !Sub ${AWS::StackName}-sockets
      ProtocolType: WEBSOCKET
      RouteSelectionExpression: $request.body.type

  SocketStage:
    Type: AWS::ApiGatewayV2::Stage
    DependsOn: [ConnectRoute, DisconnectRoute, MessageRoute]
    Properties:
      ApiId: !Ref SocketApi
      StageName: live
      AutoDeploy: true
      DefaultRouteSettings: { ThrottlingRateLimit: 500, ThrottlingBurstLimit: 1000 }

  ConnectRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref SocketApi
      RouteKey: $connect
      Target: !Sub integrations/${SocketsIntegration}

  DisconnectRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref SocketApi
      RouteKey: $disconnect
      Target: !Sub integrations/${SocketsIntegration}

  MessageRoute:
    Type: AWS::ApiGatewayV2::Route
    Properties:
      ApiId: !Ref SocketApi
      RouteKey: $default
      Target: !Sub integrations/${SocketsIntegration}

  SocketsIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Properties:
      ApiId: !Ref SocketApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !Sub arn:${AWS::Partition}:apigateway:${AWS::Region}:lambda:path/2015-03-31/functions/${SocketsFunction.Arn}/invocations

  SocketsPermission:
    Type: AWS::Lambda::Permission
    Properties:
      FunctionName: !Ref SocketsFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${SocketApi}/*

  # The site: the web app, with the HTTP API under the same name

  WebFiles:
    Type: AWS::S3::Bucket
    Properties:
      PublicAccessBlockConfiguration: *private

  WebFilesPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref WebFiles
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: cloudfront.amazonaws.com }
            Action: [s3:GetObject, s3:ListBucket]
            Resource: [!GetAtt WebFiles.Arn, !Sub "${WebFiles.Arn}/*"]
            Condition:
              StringEquals:
                AWS:SourceArn: !Sub arn:${AWS::Partition}:cloudfront::${AWS::AccountId}:distribution/${Site}

  # CloudFront's names span regions, so these three are named after the stack's own API.
  WebFilesAccess:
    Type: AWS::CloudFront::OriginAccessControl
    Properties:
      OriginAccessControlConfig:
        Name: !Sub towline-${HttpApi}
        OriginAccessControlOriginType: s3
        SigningBehavior: always
        SigningProtocol: sigv4

  # An error page could do this too, but would also replace the API's own 403 and 404.
  SinglePage:
    Type: AWS::CloudFront::Function
    Properties:
      Name: !Sub towline-${HttpApi}
      AutoPublish: true
      FunctionConfig:
        Comment: A page's address has no file ending, and every page is the one app.
        Runtime: cloudfront-js-2.0
      FunctionCode: |
        function handler(event) {
          if (!/\.[^\/.]+$/.test(event.request.uri)) event.request.uri = "/index.html";
          return event.request;
        }

  SiteHeaders:
    Type: AWS::CloudFront::ResponseHeadersPolicy
    Properties:
      ResponseHeadersPolicyConfig:
        Name: !Sub towline-${HttpApi}
        SecurityHeadersConfig:
          ContentSecurityPolicy:
            Override: true
            ContentSecurityPolicy: !Sub >-
              default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;
              script-src 'self' 'wasm-unsafe-eval';
              object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none';
              connect-src 'self' wss://${SocketApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
              https://${Blobs.DomainName} https://${Blobs.RegionalDomainName}
              ws://127.0.0.1:*/terminal
          ContentTypeOptions: { Override: true }
          ReferrerPolicy: { Override: true, ReferrerPolicy: no-referrer }
          StrictTransportSecurity: { Override: true, AccessControlMaxAgeSec: 31536000 }

  Site:
    Type: AWS::CloudFront::Distribution
    Metadata:
      cfn-lint: { config: { ignore_checks: [W1030] } } # An empty CertificateArn is never used.
    Properties:
      DistributionConfig:
        Comment: !Ref AWS::StackName
        Enabled: true
        HttpVersion: http2and3
        Aliases: !If [HasDomain, [!Ref DomainName], !Ref AWS::NoValue]
        ViewerCertificate: !If
          - HasDomain
          - AcmCertificateArn: !Ref CertificateArn
            SslSupportMethod: sni-only
            MinimumProtocolVersion: TLSv1.2_2021
          - CloudFrontDefaultCertificate: true
        Origins:
          - Id: web
            DomainName: !GetAtt WebFiles.RegionalDomainName
            OriginAccessControlId: !GetAtt WebFilesAccess.Id
            S3OriginConfig: { OriginAccessIdentity: "" }
          - Id: api
            DomainName: !Sub ${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
            CustomOriginConfig: { OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2] }
        DefaultCacheBehavior:
          TargetOriginId: web
          ViewerProtocolPolicy: redirect-to-https
          Compress: true
          CachePolicyId: 658327ea-f89d-4fab-a63d-7e88639e58f6 # CachingOptimized
          ResponseHeadersPolicyId: !Ref SiteHeaders
          FunctionAssociations:
            - { EventType: viewer-request, FunctionARN: !GetAtt SinglePage.FunctionARN }
        CacheBehaviors:
          - PathPattern: /api/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            CachePolicyId: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad # CachingDisabled
            OriginRequestPolicyId: b689b0a8-53d0-40ab-baf2-68738e2966ac # AllViewerExceptHostHeader
            ResponseHeadersPolicyId: !Ref SiteHeaders
          - PathPattern: /hooks/*
            TargetOriginId: api
            ViewerProtocolPolicy: https-only
            AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
            CachePolicyId: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad
            OriginRequestPolicyId: b689b0a8-53d0-40ab-baf2-68738e2966ac
            ResponseHeadersPolicyId: !Ref SiteHeaders

  # Logs and alarms. An alarm costs $0.10 a month, so there are few.

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogDays

  Alarms:
    Type: AWS::SNS::Topic

  AlarmsByEmail:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref Alarms
      Protocol: email
      Endpoint: !Ref AlarmEmail

  ApiAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API is failing. The log has the errors.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{ Name: ApiId, Value: !Ref HttpApi }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A change, a timer or a sweep failed for good. Purge the queue once read.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{ Name: QueueName, Value: !GetAtt DeadLetters.QueueName }]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  TaskAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Background work is failing. It is retried, and then goes to the Inbox.
      Namespace: Towline
      MetricName: TaskFailed
      Dimensions: [{ Name: service, Value: towline-functions }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  ReportAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A runner's report could not be applied. It is kept for 30 days.
      Namespace: Towline
      MetricName: ReportSetAside
      Dimensions: [{ Name: service, Value: towline-functions }]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      Threshold: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

Outputs:
  Url:
    Description: The address of the web app, and for `towline login`.
    Value: *app-url
  SiteDomain:
    Description: Where a custom domain's CNAME or alias record must point.
    Value: !GetAtt Site.DomainName
  SetupFunction:
    Description: Invoke it with {} for the owner's one-time sign-in link.
    Value: !Ref SetupFunction
  Table:
    Value: !Ref Table
  Blobs:
    Value: !Ref Blobs
  Key:
    Value: !Ref Key
  Logs:
    Value: !Ref Logs
